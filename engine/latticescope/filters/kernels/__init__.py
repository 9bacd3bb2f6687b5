"""The filters' compiled loops. Each works along rows, on a pack of neighbouring pixels at a time."""
