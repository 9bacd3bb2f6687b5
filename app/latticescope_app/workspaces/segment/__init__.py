"""Segment: labels for a photo from strokes or from a network's output, and the CRF behind any pixel."""

from latticescope_app.workspaces.segment.workspace import SegmentWorkspace

WORKSPACE = SegmentWorkspace()
