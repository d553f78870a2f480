"""Jinja pages, the stylesheet and scaffolds."""
