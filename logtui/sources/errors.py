"""What can go wrong with input."""

BINARY = "is a binary file, not a log"


class InputError(Exception):
    """Input that cannot be read. The message is one line that names the cause."""


class NoRoom(InputError):
    """The temporary file cannot grow."""


class Unreadable(InputError):
    """One file is of no use, though others beside it may be."""


class Binary(Unreadable):
    """It is not text."""


class Stopped(Exception):
    """The inputs were closed while a thread was reading."""


def unreadable(name: str, error: OSError) -> InputError:
    return InputError(f"{name}: {error.strerror or error}")
