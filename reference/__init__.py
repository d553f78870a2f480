"""The algorithms and theory of the course."""
