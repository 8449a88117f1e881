"""Reading words from page images."""
