"""Label a cloud with a trained network, and look inside it."""
