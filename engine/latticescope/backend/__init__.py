"""Devices. A kernel is written once, in the vocabulary of `lanes.py`, and linked for each of them."""

from latticescope.backend.linker import formula, kernel

__all__ = ["formula", "kernel"]
