"""Point clouds, their classes and their local geometry."""
