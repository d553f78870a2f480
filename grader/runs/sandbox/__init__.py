"""Isolation on Linux: each job is a fork of a warm Python that joins a fresh bubblewrap.

Import the modules here only after `runner.require_linux()`.
"""
