"""Isolation on Linux: each job is a child of the fork server that joins a fresh bubblewrap.

Import the modules here only after `runner.require_linux()`.
"""
