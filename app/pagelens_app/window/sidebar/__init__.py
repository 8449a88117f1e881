"""Thumbnails and the outline."""
