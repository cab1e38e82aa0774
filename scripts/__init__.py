"""Tools for working on logtui. They are not installed."""
