"""Cloud: paint a few strokes on a scan, and watch the labels spread."""

from latticescope_app.workspaces.cloud.workspace import CloudWorkspace

WORKSPACE = CloudWorkspace()
