"""The places in source files that lines of a log name.

File "shop/cart.py", line 12, in total           Python
shop/cart.py:12: in total                        pytest, compilers, Go, Rust
at total (/app/cart.js:12:7)                     JavaScript, Java
cart.cs(12,7): error CS0103                      MSBuild, tsc
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logtui.model.status import Kind
from logtui.parsers.text.patterns import lazy
from logtui.query.query import Query
from logtui.query.rows.row import Row, What

# No frame is longer, and a line of a log can be megabytes long.
MAX_FRAME_CHARACTERS = 2000
# How many lines of its test or block, on each side, may hold the frames of a failure.
_REACH = 200
# Outside any, what lies further off is another matter's.
_REACH_IN_THE_OPEN = 8

_PLACE = lazy(
    r'File "(?P<quoted>[^"]{1,1000}+)", line (?P<quoted_line>\d{1,9}+)'
    r"|(?<![^\s\"'`(\[<=,])(?:file://)?+(?P<path>(?:[A-Za-z]:(?=[\\/]))?+[^\s\"'`()\[\]<>=,:]++)"
    r"(?:\(|:(?:line )?+)(?P<line>\d{1,9}+)"
)
_FILE_NAME = lazy(r"\.[A-Za-z]\w{0,9}+$|(?:Makefile|Dockerfile|BUILD)$")
_LIBRARY = lazy(
    r"(?:site|dist)-packages[/\\]|node_modules[/\\]|/pkg/mod/|/\.cargo/registry/src/[^/]{1,99}+/"
    r"|(?P<standard>[/\\]lib(?:64)?/python3[\d.t]{0,5}+/(?!(?:site|dist)-packages)"
    r"|\\Lib\\(?!site-packages)|^<frozen |^/rustc/|/go/src/(?=runtime/|testing/))"
)
# In pytest's long style, a frame's place comes after its code. In the short one, " in f" follows.
CLOSES_FRAME = lazy(r"[^\s:]++:\d++:(?: [\w.]*+)?$")

Cut = tuple[int, int]  # these characters give way to one ellipsis


class SourcePlace(NamedTuple):
    path: str
    line: int  # 0 if it is not known
    start: int = 0  # of the path, in the text
    function: str = ""  # to be looked for, where the line is not known


def places_in(text: str) -> Iterator[SourcePlace]:
    for found in _PLACE.finditer(text[:MAX_FRAME_CHARACTERS]):
        if found["quoted"]:
            yield SourcePlace(found["quoted"], int(found["quoted_line"]), found.start("quoted"))
        elif _FILE_NAME.search(found["path"]):
            yield SourcePlace(found["path"], int(found["line"]), found.start("path"))


def within_library(path: str) -> str | None:
    """For an installed package's or the language's own file, its path from the package on."""
    found = list(_LIBRARY.finditer(path))
    return path[found[-1].end() :] if found else None


def path_cuts(text: str, excess: int) -> list[Cut]:
    """The mildest cuts in a line's path that save so many characters, or else those that save most.

    /opt/env/lib/python3.12/site-packages/torch/nn/modules/conv.py
    /opt/…/site-packages/torch/nn/modules/conv.py
    …/torch/…/conv.py
    """
    place = next(places_in(text), None)
    if place is None:
        return []
    ways = [cuts for cuts in _ways(place.path) if all(stop - start > 1 for start, stop in cuts)]
    enough = next((cuts for cuts in ways if _saving(cuts) >= excess), None)
    chosen = enough or max(ways, key=_saving, default=[])
    return [(place.start + start, place.start + stop) for start, stop in chosen]


def _ways(path: str) -> Iterator[list[Cut]]:
    """Whole folders go, the outer ones first. A library's name is the last to go."""
    slashes = [at for at, character in enumerate(path) if character in "/\\" and at]
    if not slashes:
        return
    inside = within_library(path)
    package = len(path) - len(inside) - 1 if inside else len(path)
    outer = [at for at in slashes if at <= package]
    inner = slashes[len(outer) :]
    yield from ([(slashes[0] + 1, at)] for at in outer[1:])
    if outer:
        yield [(0, outer[-1])]
        yield from ([(0, outer[-1]), (inner[0] + 1, at)] for at in inner[1:])
    yield [(0, slashes[-1])]


def _saving(cuts: list[Cut]) -> int:
    return sum(stop - start - 1 for start, stop in cuts)


def places_for(query: Query, row: Row) -> Iterator[SourcePlace]:
    """What a row may stand for, likeliest first: the user's own code before a library's."""
    tree = query.tree
    if row.what is What.LINE:
        line, group = row.id, tree.owner(row.id)
        yield from places_in(tree.lines.text(line))
    else:
        line, group = _line_for_header(query, row.id), row.id
    around = [place for text in _texts_around(query, line) for place in places_in(text)]
    yield from (place for place in around if within_library(place.path) is None)
    if (test := tree.enclosing(group, Kind.TEST)) is not None:
        path, _, inner = tree.name(test).partition("[")[0].partition("::")
        yield SourcePlace(path, 0, function=inner.rpartition("::")[2])
    elif row.what is What.GROUP and tree.kind(group) is Kind.FILE:
        yield SourcePlace(tree.name(group), 0)
    yield from (place for place in around if within_library(place.path) is not None)


def _line_for_header(query: Query, group: int) -> int:
    inside = (f.line for f in query.all_failures if group in query.tree.path(f.group or 0))
    held = (n for n in query.failure_at if query.tree.owner(n) == group)
    return next(inside, next(held, query.tree.first(group)))


def _texts_around(query: Query, line: int) -> list[str]:
    """A line and the others of its group, those first that are likeliest to be its frame."""
    tree = query.tree
    group = tree.owner(line)
    if tree.kind(group) >= Kind.TEST:
        own = tree.own_lines(group)
        at = int(np.searchsorted(own, line))
        before, after = own[:at][::-1][:_REACH].tolist(), own[at:][:_REACH].tolist()
    else:
        reach = _REACH_IN_THE_OPEN if line in query.failure_at else 1
        before = list(range(max(line - reach, 0), line))[::-1]
        after = list(range(line, min(line + reach, len(tree.lines))))
    above, below = ([tree.lines.text(n) for n in part] for part in (before, after))
    following = next((text for text in below if any(places_in(text))), "")
    # JavaScript's and Java's frames come after the message too.
    comes_after = CLOSES_FRAME.match(following) or following.lstrip().startswith(("at ", "-->"))
    return [below[0], following if comes_after else "", *above, *below[1:]]
