"""Finds Python's tracebacks under any prefix, and tells apart those that processes interleave.

[rank1]: Traceback (most recent call last):
[rank0]: Traceback (most recent call last):
[rank1]:   File "fit.py", line 7, in load
[rank1]:     return shards[name]
[rank1]: KeyError: 'val'
"""

from logtui.model import kinds
from logtui.model.failure import FailureLine, Origin
from logtui.model.speakers import NO_RANK, NOBODY
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.errors.traceback_reader import (
    HEADING,
    MAX_LEAD,
    Stage,
    Traceback,
    opened_by,
    without_digits,
)
from logtui.parsers.errors.traces import TraceReader
from logtui.parsers.ranks.attribution import Ranks
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import RANK, body
from logtui.parsers.text.tags import Tag

# Other ranks may print this many lines between two of one rank's.
MAX_LOOK_BACK = 64

_HOOKED = lazy(rf"\[rank{RANK}\]: ")


def is_hooked(text: str) -> bool:
    """Whether a displayed line has the prefix of torch's hook for uncaught exceptions."""
    return bool(_HOOKED.search(text, 0, MAX_LEAD))


class Tracebacks(TraceReader[Traceback]):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        # By stream, the line that says whose the next traceback is, and whether it is ignored.
        self.asides: dict[int, tuple[int, bool]] = {}
        self.logged: dict[int, bool] = {}  # by stream: its own logger prints the hook's prefix
        self.relayed = (-1, NO_RANK)  # the line on which a parent announces a child's traceback

    @on("Exception ignored ", r"Exception (ignored) (?:in|on|while)\b", anywhere=True)
    @on("Exception in thread ", r'Exception (in) thread (?!")', anywhere=True)
    def aside(self, line: Line, match: Match) -> None:
        self.asides[self.stream(line.number)] = line.number, match[1] == "ignored"

    @on(
        (" terminated with the f", " exited with error code ", " timed out with traceback"),
        rf"Process ({RANK}) (?:terminated with the f|timed out with traceback"
        r"|exited with error code \d++ and exc)",
        anywhere=True,
    )
    def relay(self, line: Line, match: Match) -> None:
        self.relayed = line.number, int(match[1])

    @on(HEADING, r"Traceback \(most recent call last\)", anywhere=True)
    @on('File "', 'File "', anywhere=True)
    def opening(self, line: Line, match: Match) -> None:
        stream = self.stream(line.number)
        if stream in self.open and self.open[stream].lines[-1] == line.number:
            return
        if trace := opened_by(line.number, body(line.text), stream):
            self._read_surroundings(trace, line)
            self.begin(trace)

    def _read_surroundings(self, trace: Traceback, line: Line) -> None:
        stream = trace.stream
        announced, rank = self.relayed
        if rank != NO_RANK and announced == line.number - 1 and (ranks := self.scope.peer(Ranks)):
            trace.speaker = ranks.roster.speaker(Tag(rank))
        prefix, heading, _ = line.text.partition(HEADING)
        if stream not in self.logged:
            self.logged[stream] = bool(heading) and self._spoke_hooked(line.number, stream)
        if not self.logged[stream]:
            trace.stated_origin = Origin.INTERPRETER if is_hooked(line.text) else None
            if heading and stream != NOBODY and prefix.endswith(("]: ", "] ")):
                trace.mark = without_digits(prefix[max(prefix.rfind("[rank"), 0) :])
        if aside := self.asides.pop(stream, None):
            at, ignored = aside
            if line.number - at <= 2 + len(self.open) + len(self.asides):
                trace.ignored, trace.stated_origin = ignored, Origin.BYSTANDER

    def _spoke_hooked(self, line: int, stream: int) -> bool:
        """Whether the stream's line before this one has the hook's prefix too."""
        before = range(line - 1, max(line - MAX_LOOK_BACK, 0) - 1, -1)
        own = next((number for number in before if self.stream(number) == stream), None)
        return own is not None and is_hooked(self.tree.lines.text(own))

    def show(self, trace: Traceback, line: Line) -> bool:
        marked = False
        if trace.mark and trace.stage is Stage.MESSAGE:
            marked = trace.mark in without_digits(f"{line.text[: len(trace.mark) + MAX_LEAD]} ")
        return trace.follow(line.number, body(line.text), marked)

    def record(self, trace: Traceback) -> None:
        super().record(trace)
        for line, message, chain in () if trace.ignored else trace.raised:
            while chain and self.tree.is_ignored(line):
                (line, message, _), chain = chain[-1], chain[:-1]
            failure = FailureLine(line, message, kinds.EXCEPTION, chain=chain)
            self.tree.report(failure._replace(ranks=trace.ranks, origin=trace.origin))
