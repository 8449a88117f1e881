"""What was asked about each document. Unlike the index, this is the user's data."""
