"""What can go wrong with input."""


class InputError(Exception):
    """Input that cannot be read. The message is one line that names the cause."""


class NoRoom(InputError):
    """The temporary file cannot grow."""


class Unreadable(InputError):
    """One file is of no use, though others beside it may be."""


class Binary(Unreadable):
    def __str__(self) -> str:
        return "is a binary file, not a log"


class Stopped(BaseException):
    """Ends a thread whose reading is no longer wanted. No handler of errors catches it."""


def cause_of(error: Exception) -> str:
    """One line for any error, since a traceback from a thread would be drawn over the viewer."""
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return str(error) if isinstance(error, InputError) else f"cannot be read ({error!r:.200})"
