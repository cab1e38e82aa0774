"""The lines that the user has marked, and the places that they have jumped from."""

from collections import deque
from typing import NamedTuple

from logtui.query.filtering.filters import Filter
from logtui.query.rows.row import Bookmark
from logtui.tui.document.document import Document

MAX_JUMPS = 100


class _Origin(NamedTuple):
    place: Bookmark
    y: int
    applied: Filter  # a jump to a hidden line turns the filters off


class Jumps:
    """A jump may come long after its key, or never, so it is recorded at the next key."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.marks: set[Bookmark] = set()
        self._behind: deque[_Origin] = deque(maxlen=MAX_JUMPS)
        self._ahead: deque[_Origin] = deque()
        self._leaving: _Origin | None = None

    def may_jump(self) -> None:
        self._leaving = self._here()

    def note_jump(self) -> None:
        left, self._leaving = self._leaving, None
        if left and (here := self._here()) and here.place != left.place:
            self._behind.append(left)
            self._ahead.clear()

    def retrace(self, forwards: bool) -> bool:
        """Say whether there was anywhere to go."""
        document, here = self._document, self._here()
        source, sink = (self._ahead, self._behind) if forwards else (self._behind, self._ahead)
        while source and here and source[-1].place == here.place:
            source.pop()
        if not source:
            return False
        if here:
            sink.append(here)
        origin = source.pop()
        if origin.applied == document.filter and not document.filtering:
            document.set_filter(document.filter)
        document.go_through_filter(origin.place.row(document.log.tree), origin.y)
        return True

    def _here(self) -> _Origin | None:
        document, cursor = self._document, self._document.cursor
        place = cursor and Bookmark.of(document.log.tree, cursor)
        return place and _Origin(place, document.viewport.y, document.applied)
