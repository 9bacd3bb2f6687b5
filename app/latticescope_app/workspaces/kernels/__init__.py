"""Kernels: one place under bilateral, dilated, LLC and attention weights, side by side."""

from latticescope_app.workspaces.kernels.workspace import KernelsWorkspace

WORKSPACE = KernelsWorkspace()
