"""Names the signal that a message gives only as a number."""

from logtui.parsers.text.patterns import lazy

# Linux's numbers, whichever system the log is read on.
NAMES = {
    1: "SIGHUP",
    2: "SIGINT",
    3: "SIGQUIT",
    4: "SIGILL",
    5: "SIGTRAP",
    6: "SIGABRT",
    7: "SIGBUS",
    8: "SIGFPE",
    9: "SIGKILL",
    10: "SIGUSR1",
    11: "SIGSEGV",
    12: "SIGUSR2",
    13: "SIGPIPE",
    14: "SIGALRM",
    15: "SIGTERM",
    24: "SIGXCPU",
    25: "SIGXFSZ",
}

# Python gives a signal as a negative exit code. -1 and -2 are more often a program's own.
_NUMBER = lazy(
    r"(?i)(?:(?:exit|return) ?(?:code|status)|with code|but got)[ :=]{1,4}-([3-9]|\d\d)\b"
    r"|\bsignal:? (\d\d?)\b(?! ?\()|received (\d\d?) death signal"
)


def with_signal(message: str) -> str:
    found = _NUMBER.search(message)
    name = NAMES.get(int(found[found.lastindex or 0])) if found else None
    return f"{message} ({name})" if name and name not in message else message
