"""Failures by their reason, the lines that explain them, and how to rerun them."""
