"""Which lines of a traceback are a library's, and which runs of them are worth folding.

    File "/venv/site-packages/torch/nn/module.py", line 9, in call      its code follows, indented
    /usr/lib/python3.12/json/decoder.py:337: in decode                  pytest's short style, alike
    _ _ _ _ … /usr/lib/python3.12/json/decoder.py:353: JSONDecodeError  its long style: code first
    at Module._compile (node:internal/modules/cjs/loader:1364:14)       JavaScript and Java

The parsers have no need of this, so it is worked out only for the lines on screen.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from logtui.model.status import Kind
from logtui.parsers.text.envelope import clean
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body
from logtui.query.query import Query
from logtui.query.rows.source_places import MAX_FRAME_CHARACTERS, closes_frame, within_library

# Fewer lines are as quick to read past as to unfold.
MIN_FOLDED_LINES = 4
# A group's lines are looked at in windows of this many, and a quarter more beyond each end.
# Outside tests and blocks they are smaller, since there a live log's last one is redone each frame.
_WINDOW, _WINDOW_IN_THE_OPEN = 1024, 128

# Most windows have none of these, and are passed over at once.
_SIGNS = (b"-packages", b"node_modules", b"/python3", b"\\Lib\\", b"<frozen ", b"node:", b"\tat ")
_PYTHON = lazy(r'[ |]*+File "([^"]++)", line \d|([^\s:]++):\d++: in ')
_AT = lazy(r"\s++at (?:async )?+(\S.*+)")
_AT_LIBRARY = lazy(
    r"node_modules[/\\](?:\.pnpm/[^/]{1,99}+/node_modules/)?+((?:@[\w.-]{1,99}+/)?+[\w.-]{1,99}+)"
    r"|(?:^|\()(node):"
    r"|^(?:java\.base/)?+(javax?+|jdk|sun|kotlin|scala|org\.(?:junit|gradle|apache|springframework))\."
)
_LONG_STYLE_RULE = "_ _ _ _"
_PACKAGE = lazy(r"[\w-]*+")


class FrameRun(NamedTuple):
    """Library frames that follow each other."""

    lines: tuple[int, ...]
    frames: int
    packages: tuple[str, ...]


class _Frame(NamedTuple):
    indexes: range  # of its lines
    package: str
    innermost: bool = False  # where it was raised, which stays in sight


class LibraryFrames:
    def __init__(self, query: Query) -> None:
        self._query = query
        self._seen: set[tuple[int, int]] = set()  # each group's windows
        self._lines: set[int] = set()
        self._runs: dict[int, FrameRun] = {}

    def is_library(self, line: int) -> bool:
        self._look_at(line)
        return line in self._lines

    def run_at(self, line: int) -> FrameRun | None:
        self._look_at(line)
        return self._runs.get(line)

    def _look_at(self, line: int) -> None:
        tree = self._query.tree
        group = tree.owner(line)
        size = _WINDOW if tree.kind(group) >= Kind.TEST else _WINDOW_IN_THE_OPEN
        start = line - (line - tree.first(group)) % size
        if (group, start) in self._seen:
            return
        self._seen.add((group, start))
        low, high = max(start - size // 4, 0), min(start + size + size // 4, len(tree.lines))
        own = (np.flatnonzero(tree.owners.array[low:high] == group) + low).tolist()
        if len(own) < 2:  # as for each passed test
            return
        raws = list(tree.lines.raws(own[0], own[-1] + 1))
        data = b"\n".join([raws[n - own[0]][:MAX_FRAME_CHARACTERS] for n in own])
        if any(sign in data for sign in _SIGNS):
            self._take(own, _library_frames(data), range(start, start + size))

    def _take(self, own: list[int], frames: Sequence[_Frame], window: range) -> None:
        foldable: dict[int, _Frame] = {}
        for frame in frames:
            for line in (own[index] for index in frame.indexes):
                if line in window and line not in self._query.failure_at:
                    self._lines.add(line)
                    if not frame.innermost:
                        foldable[line] = frame
        for folds, together in groupby(own, foldable.__contains__):
            if folds and len(lines := tuple(together)) >= MIN_FOLDED_LINES:
                within = dict.fromkeys(foldable[line] for line in lines)
                packages = tuple(dict.fromkeys(frame.package for frame in within))
                self._runs |= dict.fromkeys(lines, FrameRun(lines, len(within), packages))


@lru_cache(32)
def _library_frames(data: bytes) -> list[_Frame]:
    texts = [body(clean(raw)) for raw in data.split(b"\n")]
    return [*_indented_frames(texts), *_long_style_frames(texts), *_at_frames(texts)]


def _package(path: str) -> str | None:
    inside = within_library(path)
    found = None if inside is None else _PACKAGE.match(inside)
    return found[0] if found else None


def _indented_frames(texts: list[str]) -> Iterator[_Frame]:
    """Python's own, and pytest's short style."""
    for index, text in enumerate(texts):
        head = _PYTHON.match(text)
        if head and (package := _package(head[1] or head[2])):
            stop = index + 1
            while stop < len(texts) and _indent(texts[stop]) > _indent(text):
                stop += 1
            after = texts[stop] if stop < len(texts) else ""
            goes_on = _PYTHON.match(after) or after.startswith(_LONG_STYLE_RULE)
            yield _Frame(range(index, stop), package, innermost=not goes_on)


def _indent(text: str) -> int:
    """An exception group draws a bar before each line."""
    return len(text) - len(text.lstrip(" |")) if text.strip(" |") else 0


def _long_style_frames(texts: list[str]) -> Iterator[_Frame]:
    """The function's source is folded, up to the line that was running."""
    start = running = None
    for index, text in enumerate(texts):
        if text.startswith((_LONG_STYLE_RULE, "During handling of", "The above exception")):
            start, running = index + (not text.startswith("_")), None
        elif text.startswith(">"):
            running = index
        elif closes_frame(text):
            if start is not None and running and (package := _package(text.partition(":")[0])):
                raised = any(each.startswith("E ") for each in texts[running:index])
                yield _Frame(range(start, running if raised else index + 1), package)
            start = running = None


def _at_frames(texts: list[str]) -> Iterator[_Frame]:
    for index, text in enumerate(texts):
        if (frame := _AT.match(text)) and (found := _AT_LIBRARY.search(frame[1])):
            first = index == 0 or not _AT.match(texts[index - 1])
            yield _Frame(range(index, index + 1), found[found.lastindex or 0], innermost=first)
