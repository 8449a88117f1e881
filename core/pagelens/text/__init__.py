"""A page's words as language: terms, sentences, table rows and passages."""
