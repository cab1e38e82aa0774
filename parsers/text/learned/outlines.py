"""Quick looks at raw lines, which tell where a prefix may be worth learning."""

from functools import lru_cache
from typing import NamedTuple

from logtui.parsers.text.learned.fields import COLOURED_PADDING, COLOURS, ENVELOPE
from logtui.parsers.text.patterns import lazy

MAX_GAP = 4  # lines in a row without the prefix, among those that it is learnt from
_MAX_WIDTH = 100  # of a prefix that is only on a part of a log

# A line's start, as far as the first thing that is not a name.
_OUTLINE = lazy(
    rf"(?m){ENVELOPE}(?:(?=[^:\n]{{2,72}}+(?<=\d\d)(?P<clock>:)\d\d:\d\d)|)"
    rf"{COLOURED_PADDING}(?P<names>(?:[a-zA-Z][\w.@/-]*+{COLOURED_PADDING}){{0,3}}+)"
    r"(?:\d|(?P<mark>:(?=:?\s)|[^\w\s:{\x1b]))".encode("latin-1")
)
INDENT = lazy(rf"(?m){ENVELOPE}(?:[ \t\r]*+$|(?P<indent> ++|\t++))".encode())
_ONES = bytes.maketrans(b"0123456789", b"1" * 10)
_CLOCK = lazy(rb"11:11:11|\b1{10}|1(?:\.1++s?|m?s)\]")
_DELIMITER = lazy(rf"(?:[|:\]>)]|\xe2\x94\x82){COLOURS}(?= |\r*+$)".encode("latin-1"))


class PrefixOutline(NamedTuple):
    """How a line begins, roughly."""

    has_clock: bool
    mark: bytes  # the first thing that is not a name
    word: bytes = b""  # how the names begin: `test`, of `test_a (Jam) ... `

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
    return PrefixOutline(bool(clock), mark or b"0", names[:4])


def without_numbers(data: bytes) -> bytes:
    """With a 1 for each digit, which still makes a fair count, date or time since 1970."""
    return data.translate(_ONES)


@lru_cache(64)
def run_length(window: bytes, outline: PrefixOutline) -> int | None:
    """How many of the first lines have this outline, but for short gaps. None if they all do."""
    length = 0
    for count, line in enumerate(window.split(b"\n"), 1):
        if outline.fits(outline_of(line, 0)):
            length = count
        elif count - length > MAX_GAP:
            return length
    return None


def is_promising(line: bytes, following: bytes) -> bool:
    """A stretch within a log needs a clock, or some empty or indented lines behind its prefix."""
    found = _OUTLINE.match(line)
    start = found.start("names") if found else 0
    head = line[start : start + _MAX_WIDTH].translate(_ONES)
    if _CLOCK.search(head):
        return True
    shapes = following.translate(_ONES, b"\r")
    ends = (head[max(mark.start() - 8, 0) : mark.end()] for mark in _DELIMITER.finditer(head))
    return any(end + blank in shapes for end in ends for blank in (b"\n", b" \n", b"    "))
