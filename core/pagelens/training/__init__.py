"""Training by both papers' recipes, URaG's analysis by layer, and the data for them."""
