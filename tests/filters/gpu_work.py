"""The filters' kernels, for `tests/backend/test_cuda_compiles.py`."""

import numpy as np

from latticescope import filters

CPU_ONLY = ["kernels.superpixels", "metrics.similarity_kernel"]


def ordinary_work(put, rng):
    for photo in put(rng.integers(0, 256, (2, 3, 3), np.uint8)), put(rng.random((2, 3, 3), np.float32)):
        filters.bilateral(photo, 1, colors="lab")
        filters.bilateral(photo, 16)
        filters.bilateral(photo, 1, colors="brightness")
        filters.joint_upsample(put(rng.random((1, 2), np.float32)), photo)
