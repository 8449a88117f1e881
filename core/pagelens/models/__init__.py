"""The catalogue, downloads, and the networks behind one backbone protocol."""
