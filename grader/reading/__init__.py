"""Reading what people hand in. Nothing here sees a hidden label."""
