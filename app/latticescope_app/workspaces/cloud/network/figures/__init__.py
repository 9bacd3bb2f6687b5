"""What the sheet shows of a network."""
