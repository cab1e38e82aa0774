"""Which stream a line belongs to, by its outermost prefix, and what is left of it without that.

    jam-1  | [default0]:tests/test_jam.py::test_set [default0]:PASSED

is a line of `jam-1`. What is left is two pieces of one line of `default0`.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import GLUED, OUTERMOST

MAX_NESTING = 8

# These look too much like plain text to be taken off any line, and only count once a test runner is
# seen behind them: a container with a name of its own, a package under pnpm, a branch of Jenkins.
_LOOSE = (
    r"(?P<container>[a-zA-Z][\w.-]{0,62}+) {1,64}+\|(?: |$)"
    r"|(?P<package>[\w.-]{1,64}+/[\w./-]{1,200}+ [a-z][\w-]{0,32}+(?::[\w-]{1,32}+){0,3}+):(?: |$)"
    r"|(?P<branch>\[[^\]]{1,200}+\])(?: |$)"
)
# pdsh's too, where no other prefix follows it.
_LOOSE_KINDS = ("container", "package", "branch", "node")
LABEL = lazy(rf"{OUTERMOST}|{_LOOSE}")
_GLUED = lazy(GLUED)
_TITLES = dict.fromkeys(("mpi", "mpich", "pals", "torch", "lightning"), "rank") | {"srun": "task"}


class Piece(NamedTuple):
    kind: str
    stream: str  # its name, fit for a title
    start: int  # of the payload
    stop: int | None = None  # of half a line, whose rest comes later


def pieces(text: str) -> list[Piece]:
    """Usually one, or none. All but the last are halves of lines."""
    label = LABEL.match(text)
    if label is None:
        return []
    found = [label]
    if label.lastgroup in ("mpi", "tee"):
        found += (m for m in _GLUED.finditer(text, label.end()) if _is_sibling(m, label))
    return list(map(_piece, found, [*(each.start() for each in found[1:]), None]))


def _is_sibling(glued: re.Match[str], label: re.Match[str]) -> bool:
    """torchrun gives all its workers one role, so `[cart.rb:5]:` in a message is not a label."""
    same_role = glued[0].rstrip("0123456789]:") == label[0].rstrip("0123456789]:")
    return glued.lastgroup == label.lastgroup and (same_role or label.lastgroup != "tee")


def labels(text: str, is_stream: Callable[[str], bool]) -> tuple[list[Piece], str]:
    """A line's labels from the outside in, and its text without the loose ones among them.

    `prefixes.body` takes off the rest. `is_stream` is asked only about the loose ones.
    """
    found: list[Piece] = []
    rest = text
    while len(found) < MAX_NESTING and (label := LABEL.match(rest)):
        piece = _piece(label)
        loose = piece.kind in _LOOSE_KINDS
        if loose and not is_stream(piece.stream):
            break
        found.append(piece)
        rest = rest[piece.start :]
        text = rest if loose else text
    return found, text


def stream_of(label: re.Match[str]) -> str:
    """The name of the stream, from a match of `LABEL`."""
    kind = label.lastgroup or ""
    if kind in _TITLES:
        return f"{_TITLES[kind]} {int(label['mpi_rank'] or label[kind])}"
    return label[kind]


def _piece(label: re.Match[str], stop: int | None = None) -> Piece:
    return Piece(label.lastgroup or "", stream_of(label), label.end(), stop)
