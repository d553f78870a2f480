"""The course folder, with its roster, its releases and its database."""
