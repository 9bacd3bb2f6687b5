"""Devices. A kernel is written once, in the vocabulary of `lanes.py`, and linked for each of them."""

from latticescope.backend.linker import common_sizes, formula, kernel, on_gpu

__all__ = ["common_sizes", "formula", "kernel", "on_gpu"]
