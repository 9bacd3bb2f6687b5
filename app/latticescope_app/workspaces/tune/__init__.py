"""Find good parameters on folders with a known truth."""

from latticescope_app.workspaces.tune.workspace import TuneWorkspace

WORKSPACE = TuneWorkspace()
