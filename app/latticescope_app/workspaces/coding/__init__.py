"""Coding: a descriptor as a sum of atoms, why near atoms matter more than few, and image classification."""

from latticescope_app.workspaces.coding.workspace import CodingWorkspace

WORKSPACE = CodingWorkspace()
