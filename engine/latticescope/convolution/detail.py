"""How much of a small object's shape and position is left in a stack's output."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latticescope.convolution.stacks import Layer, apply_layer, stack_windows
from latticescope.convolution.usage import nearest_outputs


class Detail(NamedTuple):
    """For each of N objects. What is *found* is where the output reaches half its peak."""

    outputs: np.ndarray  # (N, H, W), with each pixel holding its nearest output
    overlaps: np.ndarray  # (N,) of the object and what is found: intersection over union
    centres: np.ndarray  # (N, 2) the object's, as (x, y)
    found_centres: np.ndarray

    @property
    def displacements(self) -> np.ndarray:
        return np.linalg.norm(self.found_centres - self.centres, axis=1)


def kept_detail(objects: np.ndarray, layers: Sequence[Layer], centre: float = 0) -> Detail:
    """From (N, H, W) booleans, through the kernels of `apply_layer`."""
    if objects.ndim != 3 or objects.dtype != bool or not objects.any(axis=(1, 2)).all():
        raise ValueError(f"objects must be (N, H, W) booleans with none empty, not {objects.dtype} of {objects.shape}.")
    maps = objects[..., None].astype(np.float32)
    for layer in layers:
        maps = apply_layer(maps, layer, centre)
    rows, columns = (nearest_outputs(stack_windows(layers, size), np.arange(size)) for size in objects.shape[1:])
    outputs = maps[..., 0].take(rows, 1).take(columns, 2)
    found = outputs >= outputs.max(axis=(1, 2), keepdims=True) / 2
    overlaps = (found & objects).sum(axis=(1, 2)) / (found | objects).sum(axis=(1, 2))
    return Detail(outputs, overlaps, _centres(objects), _centres(found))


def _centres(masks: np.ndarray) -> np.ndarray:
    profiles = masks.sum(axis=1), masks.sum(axis=2)
    return np.column_stack([each @ np.arange(each.shape[1]) / each.sum(axis=1) for each in profiles])
