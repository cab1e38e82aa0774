"""Files that grow, and may be rewritten, rotated or deleted meanwhile."""
