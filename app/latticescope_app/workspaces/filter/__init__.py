"""Filter: the Gaussian family of image filters with live sliders, and the weights behind any pixel."""

from latticescope_app.workspaces.filter.workspace import FilterWorkspace

WORKSPACE = FilterWorkspace()
