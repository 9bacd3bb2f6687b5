"""The window around the workspaces: workers, undo, files, menus and status."""
