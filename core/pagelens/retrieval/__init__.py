"""From a question to ranked pages."""
