"""Image filters, each a choice of positions."""

from latticescope.filters.bilateral import BILATERAL, bilateral

__all__ = ["BILATERAL", "bilateral"]
