"""Cloud: paint a few strokes on a scan, and watch the labels spread; or let a trained network label it."""

from latticescope_app.workspaces.cloud.workspace import CloudWorkspace

WORKSPACE = CloudWorkspace()
