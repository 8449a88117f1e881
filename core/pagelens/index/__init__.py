"""What is computed once for a page and kept."""
