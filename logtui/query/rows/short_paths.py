"""Shortening the middle of a line's path, so that its file, line and function stay on screen.

File "/opt/env/lib/python3.12/site-packages/torch/nn/modules/conv.py", line 9, in forward
File "/opt/…/site-packages/torch/nn/modules/conv.py", line 9, in forward
File "…/torch/…/conv.py", line 9, in forward
"""

from collections.abc import Iterator

from logtui.query.rows.source_places import places_in, within_library

Cut = tuple[int, int]  # these characters give way to one ellipsis


def path_cuts(text: str, excess: int) -> list[Cut]:
    """The mildest cuts that save so many characters, or else those that save most."""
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
