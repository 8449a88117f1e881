"""Processes that run PyMuPDF and PaddleOCR, so that a hang or a crash costs only one call."""
