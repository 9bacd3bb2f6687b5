"""The dense CRF's iteration, for any positions."""

from latticescope.mean_field.iteration import Inference, mean_field
from latticescope.mean_field.pairwise import Pairwise
from latticescope.mean_field.unaries import unary_from_labels, unary_from_logits, unary_from_probabilities

__all__ = ["Inference", "Pairwise", "mean_field", "unary_from_labels", "unary_from_logits", "unary_from_probabilities"]
