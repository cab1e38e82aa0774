"""Quick looks at raw lines, which tell where a prefix may be worth learning."""

from typing import NamedTuple

from logtui.parsers.text.learned.fields import COLOURED_PADDING, COLOURS, ENVELOPE
from logtui.parsers.text.patterns import lazy

_MAX_WIDTH = 100  # of a prefix that is only on a part of a log

# A line's start, as far as the first thing that is not a name.
_OUTLINE = lazy(
    rf"(?m){ENVELOPE}(?:(?=[^:\n]{{2,72}}+(?<=\d\d)(?P<clock>:)\d\d:\d\d)|){COLOURED_PADDING}"
    rf"(?P<names>(?:[a-zA-Z][\w.@/-]*+{COLOURED_PADDING}){{0,3}}+)"
    r"(?:\d|(?P<mark>:(?=:?\s)|[^\w\s:{\x1b]))".encode("latin-1")
)
INDENT = lazy(rf"(?m){ENVELOPE}(?:[ \t\r]*+$|(?P<indent> ++|\t++))".encode())
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_CLOCK = lazy(rb"00:00:00|\b0{10}|0(?:\.0++s?|m?s)\]")
_DELIMITER = lazy(rf"(?:[|:\]>)]|\xe2\x94\x82){COLOURS}(?= |\r*+$)".encode("latin-1"))


class PrefixOutline(NamedTuple):
    """How a line begins, roughly."""

    has_clock: bool
    mark: bytes  # the first thing that is not a name
    names: bytes

    def fits(self, other: "PrefixOutline | None") -> bool:
        if other is None:
            return False
        return other.has_clock if self.has_clock else other.mark == self.mark


def outline_of(data: bytes, start: int) -> PrefixOutline | None:
    """Of the line at `start`. None if it cannot have a prefix."""
    found = _OUTLINE.match(data, start)
    if not found:
        return None
    clock, names, mark = found.groups()
    if mark == b":":  # `name: ` begins many plain lines, so the name must agree too
        mark = names.translate(None, b"0123456789")
    return PrefixOutline(bool(clock), mark or b"0", names)


def is_promising(line: bytes, following: bytes) -> bool:
    """A stretch within a log needs a clock, or some empty or indented lines behind its prefix."""
    found = _OUTLINE.match(line)
    start = found.start("names") if found else 0
    head = line[start : start + _MAX_WIDTH].translate(_ZEROS)
    if _CLOCK.search(head):
        return True
    shapes = following.translate(_ZEROS, b"\r")
    ends = (head[max(mark.start() - 8, 0) : mark.end()] for mark in _DELIMITER.finditer(head))
    return any(end + blank in shapes for end in ends for blank in (b"\n", b" \n", b"    "))
