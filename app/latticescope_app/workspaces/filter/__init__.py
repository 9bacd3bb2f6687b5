"""Filter: a bilateral filter with live sliders, and the lattice behind any pixel."""

from latticescope_app.workspaces.filter.workspace import FilterWorkspace

WORKSPACE = FilterWorkspace()
