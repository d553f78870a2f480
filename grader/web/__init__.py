"""`grade serve` and its companions. Only the modules that answer requests need the extra `serve`."""
