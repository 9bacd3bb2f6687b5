"""Views and controls that workspaces share. Only `picture`, `scene`, `camera` and `glow` do without Qt."""
