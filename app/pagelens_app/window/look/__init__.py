"""Colours, icons and the small controls that the rest of the window is made of."""
