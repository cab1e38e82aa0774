"""Bytes in, groups and failures out. Nothing here does I/O or knows about the screen.

A format is one `Parser` (see `rules`) and one line in its folder's `PARSERS` list.
"""
