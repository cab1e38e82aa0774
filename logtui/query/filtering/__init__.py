"""Filters and search patterns, and the lines and groups that pass them."""
