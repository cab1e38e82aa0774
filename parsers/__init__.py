"""What the log says: bytes in, groups and candidate failures out. No I/O, and no judging.

A format is one `Parser` (see `engine.rules`) and one entry in `registry`.
"""
