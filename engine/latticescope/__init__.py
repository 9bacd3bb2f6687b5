from latticescope.filters import bilateral
from latticescope.lattice import Lattice, locate
