"""Reading prediction files. Nothing here sees a hidden label."""
