"""Adapters to the outside: sources of hand-ins, exporters and executors. Each module is a plugin."""
