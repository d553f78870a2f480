"""Runs in the teams' Python, from 3.9 on, and so imports nothing else of this package."""
