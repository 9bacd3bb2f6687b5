"""Dilation: which pixels reach an output of a convolutional network, and what that does to a picture."""

from latticescope_app.workspaces.dilation.workspace import DilationWorkspace

WORKSPACE = DilationWorkspace()
