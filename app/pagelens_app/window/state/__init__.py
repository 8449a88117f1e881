"""What the window shows, as models that widgets observe. No widgets here."""
