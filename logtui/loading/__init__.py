"""Drives sources, parsers and diagnosis in short steps, to make a `Log`."""
