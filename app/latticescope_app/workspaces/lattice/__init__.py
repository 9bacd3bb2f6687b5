"""Lattice: the permutohedral lattice itself, from one point's simplex to a whole convolution."""

from latticescope_app.workspaces.lattice.workspace import LatticeWorkspace

WORKSPACE = LatticeWorkspace()
