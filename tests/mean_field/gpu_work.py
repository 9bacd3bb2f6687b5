import numpy as np

from latticescope.segment import DENSE_CRF

CPU_ONLY = ["mean_field.lines"]


def ordinary_work(put, rng):
    image = put(rng.integers(0, 256, (3, 4, 3), np.uint8))
    DENSE_CRF.run(put(rng.random((3, 4, 2), np.float32)), image, iterations=1).labels()
