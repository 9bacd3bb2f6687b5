"""Figures and clips of any workspace. The window and `latticescope render` both come here."""
