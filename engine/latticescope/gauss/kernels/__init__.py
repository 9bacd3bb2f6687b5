"""The compiled parts of the methods. Each works on packs of neighbouring points, with one row for each coordinate."""
