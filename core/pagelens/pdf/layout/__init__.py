"""From words with positions to reading order, table rows and paragraphs."""
