"""Which lines of a traceback are a library's.

File "/venv/site-packages/torch/nn/module.py", line 9, in call      its code follows, indented
/usr/lib/python3.12/json/decoder.py:337: in decode                  pytest's short style, alike
_ _ _ _ … /usr/lib/python3.12/json/decoder.py:353: JSONDecodeError  its long style: code first
at Module._compile (node:internal/modules/cjs/loader:1364:14)       JavaScript and Java
"""

from collections.abc import Iterator
from typing import NamedTuple

from logtui.parsers.errors.frames import PYTHON_FRAME
from logtui.parsers.text.patterns import lazy
from logtui.query.rows.source_places import CLOSES_FRAME, within_library

# Most stretches of a log have none of these, and are passed over at once.
MARKERS = (b"-packages", b"node_modules", b"/python3", b"\\Lib\\", b"<frozen ", b"node:", b"\tat ")
_SHORT_STYLE = lazy(r"(?P<path>[^\s:]++):\d++: in ")
_AT = lazy(r"\s++at (?:async )?+(\S.*+)")
_AT_LIBRARY = lazy(
    r"node_modules[/\\](?:\.pnpm/[^/]{1,99}+/node_modules/)?+((?:@[\w.-]{1,99}+/)?+[\w.-]{1,99}+)"
    r"|(?:^|\()(node):"
    r"|^(?:java\.base/)?+(javax?+|jdk|sun|kotlin|scala|io\.netty|com\.(?:sun|zaxxer|fasterxml)"
    r"|org\.(?:junit|testng|mockito|gradle|codehaus|apache|springframework|hibernate|postgresql))\."
)
_LONG_STYLE_RULE = "_ _ _ _"
# faulthandler's heading, and its frames, which have no comma after the line's number.
_NEWEST_FIRST = "(most recent call first):"
_NEWEST_FIRST_FRAME = lazy(r'", line \d++ in ')
_PACKAGE = lazy(r"[\w-]*+")


class LibraryFrame(NamedTuple):
    indexes: range  # of its lines
    package: str
    innermost: bool = False  # where it was raised, which stays in sight


def find(texts: list[str]) -> list[LibraryFrame]:
    return [*_indented_frames(texts), *_long_style_frames(texts), *_at_frames(texts)]


def _package(path: str) -> str | None:
    inside = within_library(path)
    found = None if inside is None else _PACKAGE.match(inside)
    return found[0] if found else None


def _indented_frames(texts: list[str]) -> Iterator[LibraryFrame]:
    """Python's own, and pytest's short style."""
    for index, text in enumerate(texts):
        if package := _package(_path_of_frame(text)):
            stop = index + 1
            while stop < len(texts) and _indent(texts[stop]) > _indent(text):
                stop += 1
            after = texts[stop] if stop < len(texts) else ""
            goes_on = _path_of_frame(after) or after.startswith(_LONG_STYLE_RULE)
            is_newest = index > 0 and texts[index - 1].endswith(_NEWEST_FIRST)
            is_last = not goes_on and not _NEWEST_FIRST_FRAME.search(text)
            yield LibraryFrame(range(index, stop), package, is_newest or is_last)


def _path_of_frame(text: str) -> str:
    found = PYTHON_FRAME.match(text) or _SHORT_STYLE.match(text)
    return found["path"] if found else ""


def _indent(text: str) -> int:
    """An exception group draws a bar before each line."""
    return len(text) - len(text.lstrip(" |")) if text.strip(" |") else 0


def _long_style_frames(texts: list[str]) -> Iterator[LibraryFrame]:
    """The function's source is folded, up to the line that was running."""
    start = running = None
    for index, text in enumerate(texts):
        if text.startswith((_LONG_STYLE_RULE, "During handling of", "The above exception")):
            start, running = index if text.startswith("_") else index + 1, None
        elif text.startswith(">"):
            running = index
        elif CLOSES_FRAME.match(text):
            if start is not None and running and (package := _package(text.partition(":")[0])):
                raised = any(each.startswith("E ") for each in texts[running:index])
                yield LibraryFrame(range(start, running if raised else index + 1), package)
            start = running = None


def _at_frames(texts: list[str]) -> Iterator[LibraryFrame]:
    for index, text in enumerate(texts):
        if (frame := _AT.match(text)) and (found := _AT_LIBRARY.search(frame[1])):
            first = index == 0 or not _AT.match(texts[index - 1])
            yield LibraryFrame(range(index, index + 1), found[found.lastindex or 0], first)
