"""Collections in the window: the grid of answers, and a collection's own conversation."""
