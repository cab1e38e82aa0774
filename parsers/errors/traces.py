"""What the parsers of tracebacks and backtraces share: following several at once, line by line."""

from typing import Generic, NamedTuple, TypeVar

from logtui.model.containers import JournalList
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Parser
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.prefixes import body

# A trace is over when this many lines, for each that is being printed, pass without one of its own.
PATIENCE = 40


class TraceBlock(NamedTuple):
    """Lines that one process printed as a whole."""

    lines: tuple[int, ...]
    name: str
    likeness: int  # equal for blocks that say the same


class Trace:
    """A block that is still being printed to a *stream*: the speaker that its prefixes give."""

    def __init__(self, line: int, stream: int, name: str = "") -> None:
        self.stream = stream
        self.speaker = stream  # whom its lines are put down to
        self.lines = [line]
        self.name = name
        self.likeness = hash(name)

    def add(self, line: int, gist: str = "") -> None:
        self.lines.append(line)
        if gist:
            self.likeness = hash((self.likeness, gist))

    def follow(self, line: int, text: str) -> bool:
        """Take the line or pass it over; False if the trace has ended."""
        raise NotImplementedError


T = TypeVar("T", bound=Trace)


class TraceReader(Generic[T], Parser):
    """Shows each line to the open trace of its stream."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.blocks = JournalList[TraceBlock](self.tree.journal)
        self.open: dict[int, T] = {}  # by stream, the longest silent first

    def watch(self, line: Line) -> None:
        if trace := self.open.get(self.stream(line.number)):
            if not self.show(trace, line):
                self.end(trace.stream)
            elif trace.lines[-1] == line.number:
                self.open[trace.stream] = self.open.pop(trace.stream)
        while self.open:
            trace = next(iter(self.open.values()))
            if line.number - trace.lines[-1] <= PATIENCE * len(self.open):
                break
            self.end(trace.stream)

    def show(self, trace: T, line: Line) -> bool:
        return trace.follow(line.number, body(line.text).strip())

    def finish(self, at: int) -> None:
        for stream in list(self.open):
            self.end(stream)

    def stream(self, line: int) -> int:
        return self.tree.speakers.of_line.cells[line]  # type: ignore[no-any-return]

    def begin(self, trace: T) -> None:
        self.end(trace.stream)
        self.open[trace.stream] = trace
        self.scope.watch(self, True)

    def end(self, stream: int) -> None:
        if trace := self.open.pop(stream, None):
            self.record(trace)
        if not self.open:
            self.scope.watch(self, False)

    def record(self, trace: T) -> None:
        if trace.speaker != trace.stream:
            for line in trace.lines:
                self.tree.speakers.of_line.put(line, trace.speaker)
        self.blocks.append(TraceBlock(tuple(trace.lines), trace.name, trace.likeness))
