"""How brightly a probe's weights are drawn, on images and on clouds."""

import numpy as np


def glow_levels(weights: np.ndarray) -> np.ndarray:
    """uint8, with 255 for the largest weight. The square root makes equal steps look about equal."""
    return (np.sqrt(weights / max(weights.max(initial=0), 1e-30)) * 255 + 0.5).astype(np.uint8)
