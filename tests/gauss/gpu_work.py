import numpy as np

import latticescope as ls

CPU_ONLY = ["gauss.kernels.series", "gauss.kernels.grid", "gauss.kernels.sampling", "gauss.kernels.crowding"]


def ordinary_work(put, rng):
    ls.gauss_transform(put(rng.random((20, 3), np.float32)), put(rng.random((20, 2), np.float32)), method="exact")
