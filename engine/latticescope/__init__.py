"""Fast Gaussian sums on the permutohedral lattice, for images and point clouds. Arrays in, arrays out."""

import lazy_loader

# The names are in `__init__.pyi`. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
