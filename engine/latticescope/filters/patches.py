"""A few numbers that describe the patch around each pixel, and what the patches tell of the noise."""

from dataclasses import dataclass

import numpy as np

from latticescope.backend.devices import device_of, to_host
from latticescope.operators.arrays import as_unit_floats
from latticescope.operators.blas import one_blas_thread
from latticescope.operators.images import colour_channels

_SIDE = 5
_SAMPLES = 4000


@dataclass(frozen=True, eq=False)
class Patches:
    """The statistics of an image's patches."""

    shape: tuple[int, int, int]  # smaller than 5×5 in an image that is, and with one channel if all are alike
    covariance: np.ndarray  # of the flattened patches

    @classmethod
    @one_blas_thread()
    def of(cls, pixels: np.ndarray) -> "Patches":
        height, width, stored = pixels.shape
        rows, columns = (min(_SIDE, side - 1 + side % 2) for side in (height, width))
        rng = np.random.default_rng(0)
        corners = rng.integers(height - rows + 1, size=_SAMPLES) * width + rng.integers(
            width - columns + 1, size=_SAMPLES
        )
        members = corners[:, None] + np.add.outer(np.arange(rows) * width, np.arange(columns)).ravel()
        taken = to_host(pixels.reshape(-1, stored).take(device_of(pixels).put(members), 0))
        samples = as_unit_floats(taken[..., : colour_channels(pixels)])
        if (samples == samples[..., :1]).all():
            samples = samples[..., :1]  # grey that was saved as colour has one noise, and not three
        flat = samples.reshape(_SAMPLES, -1).astype(np.float64)
        flat -= flat.mean(0)
        return cls((rows, columns, samples.shape[2]), flat.T @ flat / _SAMPLES)

    @property
    @one_blas_thread()
    def noise(self) -> float:
        """The σ of white noise (Chen, Zhu and Heng 2015).

        The image fills a few directions, and noise adds the same variance to all. So the largest eigenvalues are
        dropped until the rest lie evenly about their mean.
        """
        variances = np.linalg.eigvalsh(self.covariance).clip(0)
        while len(variances) > 1 and variances.mean() > np.median(variances):
            variances = variances[:-1]
        return float(np.sqrt(variances.mean())) if len(self.covariance) > 1 else 0.0

    @one_blas_thread()
    def components(self, count: int, sigma: float) -> np.ndarray:
        """(rows, columns, channels, count) principal directions of the patches under a Gaussian mask, mask included."""
        down, across = (np.arange(side) - side // 2 for side in self.shape[:2])
        mask = np.exp(-np.add.outer(down**2, across**2) / 2 / max(sigma, 0.1) ** 2).ravel().repeat(self.shape[2])
        directions = np.linalg.eigh(self.covariance * np.outer(mask, mask))[1][:, : -count - 1 : -1]
        directions *= np.where(directions.sum(0) < 0, -1, 1)
        return (directions * mask[:, None]).reshape(*self.shape, -1).astype(np.float32)


def describe(pixels: np.ndarray, components: np.ndarray) -> np.ndarray:
    """(H, W, count) each pixel's patch along these directions. Patches are mirrored at the edges."""
    from latticescope.convolution import dilated_conv2d

    device, padded = device_of(pixels), as_unit_floats(pixels[..., : components.shape[2]])
    for axis in 0, 1:
        mirrored = np.pad(np.arange(pixels.shape[axis]), components.shape[axis] // 2, "reflect")
        padded = padded.take(device.put(mirrored), axis)
    return dilated_conv2d(padded, components, 1, "valid")
