"""What the adapters share. It implements no hook."""
