"""Keeping credentials out of reports and the clipboard."""
