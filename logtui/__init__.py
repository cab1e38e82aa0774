"""Fold a CI log into steps, files and tests, and find the line that explains its failure."""

__version__ = "0.1.0"
