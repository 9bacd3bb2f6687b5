"""The Gaussian sum by six methods, and the choice among them."""

from latticescope.gauss.costs import METHODS
from latticescope.gauss.transform import gauss_transform

__all__ = ["METHODS", "gauss_transform"]
