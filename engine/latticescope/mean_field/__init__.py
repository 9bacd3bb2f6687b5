"""The dense CRF's iteration, for any positions."""

from latticescope.mean_field.iteration import Pairwise, mean_field
from latticescope.mean_field.unaries import unary_from_labels, unary_from_probabilities

__all__ = ["Pairwise", "mean_field", "unary_from_labels", "unary_from_probabilities"]
