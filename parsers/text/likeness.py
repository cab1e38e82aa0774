"""What a line says once addresses, pids, ranks and times are set aside."""

from logtui.parsers.text.layers import TIME
from logtui.parsers.text.patterns import lazy

# Lines are compared by this much of their text.
MAX_COMPARED = 1000

_VARYING = lazy(
    r"0x[0-9a-fA-F]++|(?=[a-f]{0,7}+\d)(?=\d{0,7}+[a-f])[0-9a-f]{8,}+"
    r"|\d{1,3}+\.\d{1,3}+\.\d{1,3}+\.\d{1,3}+(?:\]?[:<]\d++)?"
    rf"|{TIME}(?:[.,]\d++)?"
    r"|\d{1,9}+(?:\.\d{1,9}+)? ?(?:milliseconds|seconds|ms\b)"
    r"|(?i:rank|pid|tid|process|thread|gpu|device|cuda)[ :=_-]{0,3}+\d++"
)
_NUMBER = lazy(r"0x[0-9a-f]++|\d++")
# Messages that agree this far are alike: those of ranks that share a pipe run into each other.
_SHAPE_LENGTH = 80


def gist(text: str) -> str:
    return _VARYING.sub("#", text[:MAX_COMPARED].strip())


def shape(message: str) -> str:
    """Looser than `gist`: how a message begins, whatever its numbers."""
    return _NUMBER.sub("#", message)[:_SHAPE_LENGTH]
