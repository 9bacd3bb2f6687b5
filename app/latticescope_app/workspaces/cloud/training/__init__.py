"""Train a model from the window."""
