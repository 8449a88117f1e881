"""Collections of documents, and the grid of answers that a list of questions gives for each."""
