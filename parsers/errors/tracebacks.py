"""Python's tracebacks, under any prefix, and interleaved among processes.

    [rank1]: Traceback (most recent call last):
    [rank0]: Traceback (most recent call last):
    [rank1]:   File "fit.py", line 7, in load
    [rank1]:     return shards[name]
    [rank1]: KeyError: 'val'

A chain of exceptions is one traceback, whose failure is the last exception. The failure of an
exception group is its first member. A SyntaxError has a frame but no heading.
"""

from enum import Enum, auto

from logtui.model import kinds
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.speakers import NO_RANK, NOBODY
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.errors.traces import Trace, TraceReader
from logtui.parsers.ranks.attribution import Ranks
from logtui.parsers.text.likeness import gist
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import RANK, body
from logtui.parsers.text.tags import Tag

HEADING = "Traceback (most recent call last):"
# An unknown prefix on each line, such as a logger's, is followed if it is no longer than this.
MAX_LEAD = 200
# An exception's message is followed for this many lines, which leaves room for a C++ backtrace.
MAX_MESSAGE_LINES = 100
# Python shortens the source that it quotes for a frame to fewer lines than this.
MAX_SOURCE_LINES = 20

_FRAME = lazy(r'File "[^"]{1,1000}+", line \d{1,9}+(?:, in |\s*+$)|Cell In ?\[\d++\], line ')
_NAME = r"(?:[\w<>]{1,80}+\.){0,12}+"
_ENDING = r"(?:Error|Exception|Interrupt|Exit|Failure|Iteration|ExceptionGroup)"
_SURE_EXCEPTION = lazy(rf"{_NAME}(?:[A-Z_]\w{{0,200}}?)?{_ENDING}(?:\(\w++\))?(?::|$)")
_ANY_EXCEPTION = lazy(
    rf"{_NAME}_?[A-Z](?=\w{{0,80}}?[a-z])\w++(?:: |:?$)|(?:\w++\.){{1,12}}+\w++(?:: |$)"
)
# Processes that share a pipe write an exception's name, its colon and its message in turns.
_TANGLED_NAME = lazy(r"^(\w{1,60}?(?:Error|Exception))(?:\1|: ?)++")
_CHAIN = ("During handling of the above exception", "The above exception was the direct cause")
_ZEROS = str.maketrans("123456789", "0" * 9)


class Stage(Enum):
    FRAMES = auto()
    MESSAGE = auto()  # the exception has been stated
    CHAINED = auto()  # another heading is due
    MEMBERS = auto()  # of an exception group


class Traceback(Trace):
    def __init__(self, speaker: int, lead: str, headed: bool, ignored: bool) -> None:
        super().__init__(speaker)
        self.stage = Stage.FRAMES
        self.lead = lead.translate(_ZEROS)
        self.indent = 0  # of the latest frame
        self.headed = headed
        self.ignored = ignored
        self.owed = 1  # exceptions to come: more than one where processes share a stream
        self.after_frame = False
        self.room = MAX_SOURCE_LINES  # for more lines of the frame's source, or of the message
        self.just_stated = False  # no frame has come since the latest exception
        self.candidate: int | None = None  # its index in `tree.candidates`
        self.held: list[int] = []  # lines below the exception, which are its own if a chain follows
        self.marked = False  # every line of it has a prefix that other output lacks


class Tracebacks(TraceReader[Traceback]):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.ignoring: dict[int, int] = {}  # by stream, the line that excuses the next traceback
        self.relayed = (-1, NO_RANK)  # the line on which a parent announces a child's traceback

    @on("Exception ignored ", r"Exception ignored (?:in|on|while)\b", anywhere=True)
    def ignored(self, line: Line, match: Match) -> None:
        self.ignoring[self.stream(line.number)] = line.number

    @on(" terminated with the f", rf"Process ({RANK}) terminated with the f", anywhere=True)
    @on(
        " exited with error code ",
        rf"Process ({RANK}) exited with error code \d++ and exc",
        anywhere=True,
    )
    @on(" timed out with traceback", rf"Process ({RANK}) timed out with traceback", anywhere=True)
    def relay(self, line: Line, match: Match) -> None:
        self.relayed = line.number, int(match[1])

    @on(HEADING, r"Traceback \(most recent call last\):", anywhere=True)
    def heading(self, line: Line, match: Match) -> None:
        if self.is_taken(line):
            return
        lead, _, rest = body(line.text).partition(HEADING)
        if rest.strip() and HEADING not in rest and 'File "' not in rest[:10]:
            return  # quoted in some other text
        stream = self.stream(line.number)
        grouped = lead.endswith("+ Exception Group ")
        lead = lead.removesuffix("+ Exception Group ").rstrip(" ") if grouped else lead
        trace = self._new(stream, line.number, lead, headed=True)
        trace.owed = line.text.count(HEADING)
        trace.marked = line.text.endswith(f"]: {HEADING}") or f"] {HEADING}" in line.text
        self.begin(trace, stream, line.number)

    @on('File "', r'File "[^"]{1,1000}+", line \d{1,9}+(?:, in |\s*+$)', anywhere=True)
    def frame_without_heading(self, line: Line, match: Match) -> None:
        if self.is_taken(line):
            return
        text = body(line.text)
        if text.lstrip().startswith('File "'):
            stream = self.stream(line.number)
            trace = self._new(stream, line.number, "", headed=False)
            trace.indent, trace.after_frame = len(text) - len(text.lstrip()), True
            self.begin(trace, stream, line.number)

    def _new(self, stream: int, line: int, lead: str, headed: bool) -> Traceback:
        speaker = stream
        announced, rank = self.relayed
        if rank != NO_RANK and announced == line - 1 and (ranks := self.scope.peer(Ranks)):
            speaker = ranks.roster.speaker(Tag(rank))
        excuse = self.ignoring.pop(stream, None)
        ignored = excuse is not None and line - excuse <= 2 + len(self.open) + len(self.ignoring)
        return Traceback(speaker, lead if len(lead) <= MAX_LEAD else "", headed, ignored)

    def follow(self, trace: Traceback, stream: int, line: int, text: str) -> None:
        if trace.lead and text[: len(trace.lead)].translate(_ZEROS) == trace.lead:
            text = text[len(trace.lead) :]
        words = text.strip()
        if trace.stage is Stage.FRAMES:
            self._in_frames(trace, stream, line, text)
        elif trace.stage is Stage.MEMBERS and words.startswith(("|", "+")):
            self._member(trace, stream, line, words.lstrip("| "))
        elif words.startswith(_CHAIN):
            trace.lines += trace.held
            trace.held, trace.stage = [], Stage.CHAINED
            self.take(trace, stream, line)
        elif trace.stage is Stage.CHAINED and (not words or words.endswith(HEADING)):
            if words:
                trace.stage, trace.owed = Stage.FRAMES, 1
            self.take(trace, stream, line)
        elif HEADING in words or not trace.room:
            self.end(stream)
        elif trace.marked and stream != NOBODY and not trace.held and self._is_marked(trace, line):
            trace.room -= 1
            self.take(trace, stream, line)
        else:
            trace.room -= 1
            trace.held.append(line)

    def _is_marked(self, trace: Traceback, line: int) -> bool:
        """Whether the line has the very prefix of the traceback's other lines, the time aside."""
        first, this = self.tree.lines.text(trace.lines[0]), self.tree.lines.text(line)
        start = max(first.rfind("[rank"), 0)
        prefix = first[start : first.index(HEADING)].translate(_ZEROS)
        return prefix in (this[: len(first) + 1] + " ").translate(_ZEROS)

    def _in_frames(self, trace: Traceback, stream: int, line: int, text: str) -> None:
        words = text.strip()
        if boxed := words.startswith("|"):
            text = text.lstrip()[1:].removeprefix(" ")
            words = text.strip()
        indent = len(text) - len(text.lstrip())
        after_frame, trace.after_frame = trace.after_frame, False
        if HEADING in words:
            if trace.headed and not trace.just_stated:  # else those still owed were lost
                trace.owed += words.count(HEADING)
                self.take(trace, stream, line)
        elif _FRAME.match(words):
            trace.indent, trace.after_frame, trace.just_stated = indent, True, False
            trace.room = MAX_SOURCE_LINES
            self.take(trace, stream, line, words)
        elif words and indent > trace.indent and trace.room:
            trace.room -= 1
            self.take(trace, stream, line)
        elif message := self._exception(trace, stream, line, words, after_frame):
            self._state(trace, stream, line, message, boxed)
        elif after_frame or (words and not words.strip("^~ ")) or words.startswith("[Previous l"):
            self.take(trace, stream, line)
        elif not trace.headed:
            self.end(stream)

    def _exception(
        self, trace: Traceback, stream: int, line: int, words: str, after_frame: bool
    ) -> str:
        if trace.owed > 1:
            words = _TANGLED_NAME.sub(r"\1: ", words)
        if _SURE_EXCEPTION.match(words):
            return words
        # Any other name could be some other output, or a line of source that lost its indentation.
        in_place = stream != NOBODY or trace.lines[-1] == line - 1
        could_be_source = after_frame and not trace.indent
        likely = trace.headed and in_place and not could_be_source
        return words if likely and _ANY_EXCEPTION.match(words) else ""

    def _state(self, trace: Traceback, stream: int, line: int, message: str, boxed: bool) -> None:
        self.take(trace, stream, line, gist(message))
        self._report(trace, line, message)
        trace.owed -= 1
        if trace.owed > 0:
            trace.candidate, trace.just_stated = None, True
        else:
            trace.stage = Stage.MEMBERS if boxed else Stage.MESSAGE
            trace.room = MAX_MESSAGE_LINES

    def _member(self, trace: Traceback, stream: int, line: int, words: str) -> None:
        stated = _SURE_EXCEPTION.match(words)
        self.take(trace, stream, line, gist(words) if stated else "")
        if stated and trace.name.endswith(("sub-exception)", "sub-exceptions)")):
            self._report(trace, line, words)

    def _report(self, trace: Traceback, line: int, message: str) -> None:
        trace.name = message = message[:MAX_MESSAGE]
        if trace.ignored or self.tree.is_ignored(line):
            return
        failure, candidates = FailureLine(line, message, kinds.EXCEPTION), self.tree.candidates
        if trace.candidate is None:
            trace.candidate = len(candidates)
            self.tree.report(failure)
        else:
            candidates[trace.candidate] = failure
