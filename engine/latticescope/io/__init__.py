"""Files and built-in samples."""
