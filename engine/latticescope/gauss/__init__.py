"""Ways to the Gaussian sum other than the lattice."""
