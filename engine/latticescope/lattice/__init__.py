"""The permutohedral lattice: locate, splat, blur and slice."""

from latticescope.lattice.convolution import LatticeConvolution
from latticescope.lattice.lattice import Lattice, gaussian_gain
from latticescope.lattice.locate import Location, locate
from latticescope.lattice.pixels import PixelSpace

__all__ = ["Lattice", "LatticeConvolution", "Location", "PixelSpace", "gaussian_gain", "locate"]
