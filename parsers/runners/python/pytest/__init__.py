"""pytest and its plugins."""
