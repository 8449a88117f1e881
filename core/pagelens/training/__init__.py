"""Fitting the weights that ship with Pagelens."""
