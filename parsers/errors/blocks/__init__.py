"""Error blocks: an error's first line, its body and the errors that it wraps, read as one.

They are read on demand, for the part of a log that failed, and nothing here ranks them.

    printed     a command's lines, without their prefixes and without what it only quotes
    wordings    what one line says: an exception, a failed test, a tool giving up
    messages    whether a message says why, and how to shorten it
    block       the block that begins at a line, with its reason and its message
"""
