"""From what teams hand in to stored attempts, and from an attempt to its parts."""
