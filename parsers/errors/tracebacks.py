"""Finds Python's tracebacks under any prefix, and tells apart those that processes interleave.

[rank1]: Traceback (most recent call last):
[rank0]: Traceback (most recent call last):
[rank1]:   File "fit.py", line 7, in load
[rank1]:     return shards[name]
[rank1]: KeyError: 'val'
"""

from dataclasses import dataclass, field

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


@dataclass
class Setting:
    """What the lines around a traceback say about it."""

    ignored: bool = False  # by Python itself
    origin: Origin | None = None
    mark: str = ""  # a prefix that each of its lines has, and that other output lacks
    candidates: list[int] = field(default_factory=list)  # indexes in `tree.candidates`


class Tracebacks(TraceReader[Traceback]):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.settings: dict[int, Setting] = {}  # by stream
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
        trace = opened_by(line.number, body(line.text), stream)
        if trace is None or line.number == self.taken:
            return
        announced, rank = self.relayed
        if rank != NO_RANK and announced == line.number - 1 and (ranks := self.scope.peer(Ranks)):
            trace.speaker = ranks.roster.speaker(Tag(rank))
        setting = self._setting(line, stream)
        self.end(stream)
        self.settings[stream] = setting
        self.heard(trace, stream, line.number)

    def _setting(self, line: Line, stream: int) -> Setting:
        if stream not in self.logged:
            self.logged[stream] = HEADING in line.text and self._spoke_hooked(line.number, stream)
        logged = self.logged[stream]
        hooked = is_hooked(line.text) and not logged
        setting = Setting(origin=Origin.INTERPRETER if hooked else None)
        if aside := self.asides.pop(stream, None):
            at, ignored = aside
            if line.number - at <= 2 + len(self.open) + len(self.asides):
                setting.ignored, setting.origin = ignored, Origin.BYSTANDER
        prefix, heading, _ = line.text.partition(HEADING)
        if heading and stream != NOBODY and prefix.endswith(("]: ", "] ")) and not logged:
            setting.mark = without_digits(prefix[max(prefix.rfind("[rank"), 0) :])
        return setting

    def _spoke_hooked(self, line: int, stream: int) -> bool:
        """Whether the stream's line before this one has the hook's prefix too."""
        before = range(line - 1, max(line - MAX_LOOK_BACK, 0) - 1, -1)
        own = next((number for number in before if self.stream(number) == stream), None)
        return own is not None and is_hooked(self.tree.lines.text(own))

    def follow(self, trace: Traceback, stream: int, line: int, text: str) -> None:
        setting, latest = self.settings[stream], trace.raised[-1:]
        marked = False
        if setting.mark and trace.stage is Stage.MESSAGE:
            shown = self.tree.lines.text(line)[: len(setting.mark) + MAX_LEAD]
            marked = setting.mark in without_digits(f"{shown} ")
        if not trace.follow(line, text, marked):
            self.end(stream)
        elif trace.lines[-1] == line:
            self.heard(trace, stream, line)
            if trace.raised[-1:] != latest and not setting.ignored:
                self._report(trace, setting)

    def _report(self, trace: Traceback, setting: Setting) -> None:
        line, message, chain = trace.raised[-1]
        if self.tree.is_ignored(line):
            return
        origin = setting.origin or trace.origin
        failure = FailureLine(
            line, message, kinds.EXCEPTION, ranks=trace.ranks, origin=origin, chain=chain
        )
        if len(setting.candidates) < len(trace.raised):
            setting.candidates.append(len(self.tree.candidates))
            self.tree.report(failure)
        else:
            self.tree.candidates[setting.candidates[-1]] = failure

    def record(self, trace: Traceback, stream: int) -> None:
        del self.settings[stream]
        super().record(trace, stream)
