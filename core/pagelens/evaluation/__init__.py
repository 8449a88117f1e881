"""Measuring retrieval and answers on annotated questions."""
