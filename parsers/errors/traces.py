"""What the parsers of tracebacks and backtraces share: following several at once, line by line."""

from typing import Generic, NamedTuple, TypeVar

from logtui.model.containers import JournalList
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Parser
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.prefixes import body

# A trace is over when this many lines pass without one of its own, and more for each other trace
# that is being printed at the same time.
PATIENCE = 40
PATIENCE_PER_TRACE = 40


class TraceBlock(NamedTuple):
    """Lines that one process printed as a whole."""

    lines: tuple[int, ...]
    name: str
    likeness: int  # equal for blocks that say the same


class Trace:
    """A block that is still being printed."""

    def __init__(self, speaker: int) -> None:
        self.speaker = speaker  # whom its lines are put down to
        self.lines: list[int] = []
        self.latest = 0  # the last line that showed it to be going on
        self.name = ""
        self.likeness = 0

    def add(self, line: int, gist: str = "") -> None:
        self.lines.append(line)
        if gist:
            self.likeness = hash((self.likeness, gist))


T = TypeVar("T", bound=Trace)


class TraceReader(Generic[T], Parser):
    """Shows each line to the open trace of its *stream*: the speaker that its prefixes give."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.blocks = JournalList[TraceBlock](self.tree.journal)
        self.open: dict[int, T] = {}  # by stream, the longest silent first
        self.taken = -1  # the last line added to a trace

    def follow(self, trace: T, stream: int, line: int, text: str) -> None:
        """Add the line to the trace, end the trace, or pass the line over."""
        raise NotImplementedError

    def watch(self, line: Line) -> None:
        stream = self.stream(line.number)
        if trace := self.open.get(stream):
            self.follow(trace, stream, line.number, body(line.text))
        while self.open:
            stream, trace = next(iter(self.open.items()))
            patience = PATIENCE + PATIENCE_PER_TRACE * (len(self.open) - 1)
            if line.number - trace.latest <= patience:
                break
            self.end(stream)

    def finish(self, at: int) -> None:
        for stream in list(self.open):
            self.end(stream)

    def stream(self, line: int) -> int:
        return self.tree.speakers.of_line.cells[line]  # type: ignore[no-any-return]

    def begin(self, trace: T, stream: int, line: int) -> None:
        self.end(stream)
        self.take(trace, stream, line)

    def take(self, trace: T, stream: int, line: int, gist: str = "") -> None:
        trace.add(line, gist)
        self.heard(trace, stream, line)

    def heard(self, trace: T, stream: int, line: int) -> None:
        trace.latest = self.taken = line
        self.open.pop(stream, None)
        self.open[stream] = trace
        self.scope.watch(self, True)

    def end(self, stream: int) -> None:
        if trace := self.open.pop(stream, None):
            self.record(trace, stream)
        if not self.open:
            self.scope.watch(self, False)

    def record(self, trace: T, stream: int) -> None:
        if trace.speaker != stream:
            for line in trace.lines:
                self.tree.speakers.of_line.put(line, trace.speaker)
        self.blocks.append(TraceBlock(tuple(trace.lines), trace.name, trace.likeness))
