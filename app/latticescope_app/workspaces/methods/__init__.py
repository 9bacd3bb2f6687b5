"""Methods: six ways to the Gaussian sum on the same points, and the map of which one wins."""

from latticescope_app.workspaces.methods.workspace import MethodsWorkspace

WORKSPACE = MethodsWorkspace()
