"""Which stream a line belongs to, by its outermost prefix, and what is left of it without that.

    jam-1  | [default0]:tests/test_jam.py::test_set [default0]:PASSED

is a line of `jam-1`. What is left is two pieces of one line of `default0`.
"""

from typing import NamedTuple

from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import GLUED, OUTERMOST

# These look too much like plain text to be taken off any line, and only count once a test runner is
# seen behind them: a container with a name of its own, a package under pnpm, a branch of Jenkins.
_LOOSE = (
    r"(?P<container>[a-zA-Z][\w.-]{0,62}+) {1,64}+\|(?: |$)"
    r"|(?P<package>[\w.-]{1,64}+/[\w./-]{1,200}+ [a-z][\w-]{0,32}+(?::[\w-]{1,32}+){0,3}+):(?: |$)"
    r"|(?P<branch>\[[^\]]{1,200}+\])(?: |$)"
)
LABEL = rf"{OUTERMOST}|{_LOOSE}"
_LABEL = lazy(LABEL)
_GLUED = lazy(GLUED)
_NUMBER = lazy(r"(\d{1,9}+)(?:\]\[|\]<|\]:|\] |: |:$)")
_TITLES = {
    **dict.fromkeys(("mpi", "mpich", "pals", "torch"), "rank {}"),
    "srun": "task {}",
}


class Piece(NamedTuple):
    kind: str
    stream: str  # its name, fit for a title
    start: int  # of the payload
    stop: int


def pieces(text: str) -> list[Piece]:
    """Usually one, or none. All but the last are halves of lines, whose rest comes later."""
    label = _LABEL.match(text)
    if label is None:
        return []
    found = [label]
    if label.lastgroup in ("mpi", "tee"):
        found += (m for m in _GLUED.finditer(text, label.end()) if m.lastgroup == label.lastgroup)
    stops = [*(label.start() for label in found[1:]), len(text)]
    return [
        Piece(kind := label.lastgroup or "", _name(kind, label[kind]), label.end(), stop)
        for label, stop in zip(found, stops, strict=True)
    ]


def _name(kind: str, label: str) -> str:
    if kind in _TITLES and (number := _NUMBER.search(label)):
        return _TITLES[kind].format(int(number[1]))
    if kind == "pod":
        return label.strip("[] ").removeprefix("pod/")
    return label.rstrip(" :|>") if kind != "tee" else label[1:-2]
