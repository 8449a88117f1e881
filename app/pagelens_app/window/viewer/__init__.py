"""The pages, and all that is drawn on them."""
