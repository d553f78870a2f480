"""Points: a list of awards, each from one small rule."""
