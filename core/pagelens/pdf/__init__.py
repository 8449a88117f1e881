"""Documents, their pages and the words on them."""
