"""From ranked pages to an answer that the evidence supports."""
