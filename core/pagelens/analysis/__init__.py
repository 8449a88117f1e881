"""What code does better than a reader: calculations, complete lists, several steps and tables."""
