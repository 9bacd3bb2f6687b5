"""Find good parameters on files with a known truth, and apply them to many more. Its modules are imported by name."""
