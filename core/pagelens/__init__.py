"""Ask a long PDF a question and see the evidence on its pages."""
