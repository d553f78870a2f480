"""From the paths that the instructor gives to attempts in the store."""
