r"""Users' own formats, as a parser: group markers, rank prefixes, failures and lines to ignore.

A user's pattern is matched against a line's displayed text, and has no marker. To keep Python off
most lines, `survey` runs all the patterns over the raw chunk without their anchors, and wakes the
lines that this finds and those whose displayed text is more than a piece of their bytes.
"""

from typing import ClassVar

import numpy as np
import re2
from numpy.typing import NDArray

from logtui.model import weights
from logtui.model.failure import FailureLine, Role
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind, Status
from logtui.parsers.custom_format import FailureFormat, Formats, Pattern, compile_pattern
from logtui.parsers.engine.chunk import Chunk, Line
from logtui.parsers.engine.rules import Match, Parser, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.jsonl import RankSpeakers, as_rank
from logtui.parsers.text.envelope import plain
from logtui.parsers.text.patterns import lazy

_TOKEN = lazy(
    r"(?s)(?P<anchor>[$^]|\\[AzbB])|\\Q(?P<quoted>.*?)(?:\\E|\Z)|\\[pP]\{[^}]*+\}|\\."
    r"|\[\^?+\]?+(?:\[:\^?[a-z]++:\]|\\.|[^]])*+\]|\(\?P?<\w++>"
)


def parser_for(formats: Formats) -> type[Parser]:
    return type("Configured", (Custom,), {"formats": formats, "scouts": _scouts(formats)})


class Custom(Parser):
    formats: ClassVar[Formats]
    scouts: ClassVar[list[Pattern]]

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.groups: dict[int, int] = {}  # the open group of each format
        self.speakers = RankSpeakers(self.tree)
        if self.formats.ignores:
            self.tree.ignores = type(self).ignores

    @classmethod
    def ignores(cls, text: str) -> bool:
        data = text.encode()
        return any(pattern.search(data) for pattern in cls.formats.ignores)

    def survey(self, chunk: Chunk, start: int, stop: int) -> None:
        if not self.scouts:
            return
        low, high = chunk.offsets[start], chunk.offsets[stop]
        data = chunk.data[low:high]
        starts = chunk.starts[start:stop] - low
        wanted = np.logical_or.reduceat(_rewritten(data), starts)
        for scout in self.scouts:
            found = [match.start() for match in scout.finditer(data)]
            wanted[np.searchsorted(starts, found, "right") - 1] = True
        self.scope.wake(self, (np.flatnonzero(wanted) + start).tolist())

    @on((), "")
    def candidate(self, line: Line, match: Match) -> None:
        text = line.text.encode()
        rank = self._rank(line.number, text)
        self._mark_groups(line.number, text)
        for signature in self.formats.failures:
            if signature.pattern.search(text) and not self.ignores(line.text):
                self._report(line, signature, rank)
                break

    def _rank(self, number: int, text: bytes) -> int:
        for pattern in self.formats.ranks:
            rank = as_rank(_captured(pattern.search(text), b"rank"))
            if rank != NO_RANK:
                self.tree.speakers.of_line.put(number, self.speakers[rank])
                return rank
        return NO_RANK

    def _mark_groups(self, number: int, text: bytes) -> None:
        for index, (start, end, name) in enumerate(self.formats.groups):
            group = self.groups.get(index)
            if group is not None and end is not None and end.search(text):
                self.scope.close(group, number + 1)
            elif match := start.search(text):
                if group is not None:
                    self.scope.close(group, number)
                title = _captured(match, b"name").strip() or plain(name) or text.decode().strip()
                self.groups[index] = self.scope.open(self, Kind.SECTION, title, number)

    def closed(self, group: int, at: int) -> None:
        index = next((i for i, opened in self.groups.items() if opened == group), None)
        if index is not None:
            del self.groups[index]
            if self.formats.groups[index].end is None:  # it has no ending to wait for
                self.tree.set_status(group, Status.NONE)

    def _report(self, line: Line, signature: FailureFormat, rank: int) -> None:
        _, kind, role, note = signature
        if rank == NO_RANK:
            rank = self.tree.speakers.rank_of_line(line.number)
        ranks = (rank,) if rank != NO_RANK and role is Role.CAUSE else ()
        failure = FailureLine(
            line.number, line.text, kind, role, weights.CONFIGURED, proof=role is Role.CAUSE
        )
        self.tree.report(failure._replace(ranks=ranks, evidence=plain(note)))


def _captured(match: Pattern, name: bytes) -> str:
    value = match.group(name) if match and name in match.re.groupindex else None
    return value.decode(errors="replace") if value else ""


def _scouts(formats: Formats) -> list[Pattern]:
    """Patterns that match once in each raw line that a user's pattern may match."""
    groups, ranks, failures, _ = formats
    patterns = [*ranks, *(failure.pattern for failure in failures)]
    patterns += [p for group in groups for p in (group.start, group.end) if p is not None]
    sources = [f"(?:{_TOKEN.sub(_loosened, p.pattern.decode())})" for p in patterns]
    try:
        return [compile_pattern(f"(?:{'|'.join(sources)}).*")] if sources else []
    except re2.error:  # too large together
        return [compile_pattern(f"{source}.*") for source in sources]


def _loosened(token: Match) -> str:
    """Anchors go, since a raw line has a prefix and a CR; so do names, which may not repeat."""
    if token["anchor"]:
        return "(?:)"
    if token["quoted"] is not None:
        return rf"\Q{token['quoted']}\E"
    return "(?:" if token[0].startswith("(") else token[0]


def _rewritten(data: bytes) -> NDArray[np.bool_]:
    """Marks escapes, JSON and other encodings: cleaning changes such a line inside."""
    codes = np.frombuffer(data, np.int8)  # signed, so that all bytes past ASCII are below 32
    odd = codes < 32
    for plain_control in b"\t\r\n":
        odd &= codes != plain_control
    for sign in b"{^\x7f":
        odd |= codes == sign
    return odd
