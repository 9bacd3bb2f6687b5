"""The lattice CRF after a network: nodes that are near, at one height and equally rough, tend to agree."""

import numpy as np

from latticescope.backend.devices import device_of
from latticescope.mean_field import Pairwise, mean_field
from latticescope.networks.features import HEIGHT_COLUMN, SCATTERING_COLUMN

_SIGMA_VOXELS = 2.0
_SIGMA_HEIGHT, _SIGMA_SCATTERING = 0.12, 0.6
_ITERATIONS = 3


def smoothed(logits: np.ndarray, xyz: np.ndarray, features: np.ndarray, weight: float) -> np.ndarray:
    """(m, L) probabilities, on the device of `logits`. With a weight of 0 they are the network's own."""
    if not weight:
        return mean_field(-logits, [])
    height, scattering = (features[:, column : column + 1] for column in (HEIGHT_COLUMN, SCATTERING_COLUMN))
    parts = [xyz / _SIGMA_VOXELS, height / _SIGMA_HEIGHT, scattering / _SIGMA_SCATTERING]
    return mean_field(-logits, [(Pairwise(device_of(logits).xp.concatenate(parts, axis=1)), weight)], _ITERATIONS)
