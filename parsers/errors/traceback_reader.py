"""The one reader of Python's tracebacks, whoever prints them. It is given lines without prefixes.

    Traceback (most recent call last):            ╭── Traceback (most recent call last) ──╮
      File "fit.py", line 7, in load              │ /srv/fit.py:7 in load                 │
        return shards[name]                       ╰───────────────────────────────────────╯
    KeyError: 'val'                               KeyError: 'val'

A chain of exceptions is one traceback, which raises the last of them. An exception group raises its
first member. A SyntaxError has a frame but no heading. IPython's and Rich's layouts are read too,
as is text that a tool has wrapped to its own width.
"""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from logtui.model.failure import MAX_MESSAGE, Inner, Origin
from logtui.model.speakers import NOBODY
from logtui.parsers.errors.frames import PYTHON_FRAME
from logtui.parsers.errors.traces import Trace
from logtui.parsers.text.likeness import gist
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import RANK

HEADING = "Traceback (most recent call last)"
# An unknown prefix on each line, such as a logger's, is followed if it is no longer than this.
MAX_LEAD = 200
# An exception's message is followed for this many lines, which leaves room for a C++ backtrace.
MAX_MESSAGE_LINES = 100
# Python shortens the source that it quotes for a frame to fewer lines than this.
MAX_SOURCE_LINES = 20
# A retry loop can chain hundreds of exceptions. The innermost and the latest are kept.
MAX_CHAIN = 8

_AFTER_HEADING = lazy(
    rf':\s*+(?:$|\(RANK (?P<rank>{RANK})\)|.{{0,3}}File "|.{{0,300}}Traceback \(most)'
    r"|\s*+$|(?P<box> [─-]++)"
)
_IPYTHON_FRAME = lazy(r"Cell In ?\[\d++\], line |File \S{1,1000}:\d{1,9}+(?:, in |$)")
_BOXED_FRAME = lazy(r"[│|] \S{0,300}?(?:\.py|>):\d{1,9}+ in (\S++)")
_BOX_END = lazy(r"[╰└+][─-]{20}")
_OUTERMOST = ("<module>", "_run_module_as_main", "_bootstrap")
_NAME = r"(?:[\w<>]{1,80}+\.){0,12}+"
_ENDING = r"(?:Error|Exception|Interrupt|Exit|Failure|Iteration|ExceptionGroup)"
_SURE_EXCEPTION = lazy(rf"{_NAME}(?:[A-Z_]\w{{0,200}}?)?{_ENDING}(?:\(\w++\))?(?::|$)")
_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTE|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL|FAIL|FAILED|OK)\b"
_ANY_EXCEPTION = lazy(
    rf"(?!{_LEVEL})(?:{_NAME}_?[A-Z]\w*+(?:: |:?$)|(?:\w++\.){{1,12}}+\w++(?:: |$)|error: )"
)
# Processes that share a pipe write an exception's name, its colon and its message in turns.
_TANGLED_NAME = lazy(r"^(\w{1,60}?(?:Error|Exception))(?:\1|: ?)++")
_DIRECT_LINK = "The above exception was the direct cause"
_LINKS = ("During handling of the above exception", _DIRECT_LINK)
_PASSES_ON = lazy(
    r"[\w.]++: (?:(?:Process|Thread) \d++ exited with (?:error code \d++ and )?exception"
    r"|Exception in worker process|CheckpointException ranks"
    r"|Caused by (?:sample|reference|error) input"
    r"|Unexpected exception when running generated"
    r"|Caught \w++ in (?:DataLoader worker|replica|pin memory thread))"
    r"|[\w.]*(?:ProcessRaisedException|RemoteTraceback)"
)
_ZEROS = str.maketrans("123456789", "0" * 9)


class Raised(NamedTuple):
    line: int
    message: str
    chain: tuple[Inner, ...] = ()


class Stage(Enum):
    BOX = auto()  # Rich's, which holds the frames
    FRAMES = auto()
    MESSAGE = auto()  # the exception has been stated
    CHAINED = auto()  # another heading is due
    MEMBERS = auto()  # of an exception group


class Traceback(Trace):
    """One that is still being read. `raised` has an exception for each process that it mixes."""

    def __init__(self, line: int, stream: int, lead: str = "", headed: bool = True) -> None:
        super().__init__(line, stream)
        self.stage = Stage.FRAMES
        self.raised: list[Raised] = []
        self.ranks: tuple[int, ...] = ()  # that its heading names
        self.headed = headed
        self.outermost = ""  # the function of its first frame
        # What the lines around it say:
        self.stated_origin: Origin | None = None
        self.ignored = False  # by Python itself
        self.mark = ""  # a prefix that each of its lines has, and that other output lacks
        self._signed = stream != NOBODY  # no other process's lines come to it
        self._lead = without_digits(lead) if len(lead) <= MAX_LEAD else ""
        self._indent = 0  # of the latest frame
        self._owed = 1  # exceptions to come: more than one where processes share a stream
        self._room = MAX_SOURCE_LINES  # for more lines of the frame's source, or of the message
        self._after_frame = self._wrapped = False
        self._just_stated = False  # no frame has come since the latest exception
        self._chain: tuple[Inner, ...] = ()
        self._held: list[int] = []  # lines below the exception, its own if a chain follows

    @property
    def origin(self) -> Origin:
        if self.stated_origin:
            return self.stated_origin
        if self.outermost == "_bootstrap_inner":
            return Origin.BYSTANDER
        return Origin.INTERPRETER if self.outermost in _OUTERMOST else Origin.PROGRAM

    def follow(self, line: int, text: str, marked: bool = False) -> bool:
        """`marked`: the line had the traceback's `mark`."""
        if self._lead and without_digits(text[: len(self._lead)]) == self._lead:
            text = text[len(self._lead) :]
        words = text.strip()
        if self.stage is Stage.FRAMES:
            return self._in_frames(line, text)
        if self.stage is Stage.BOX:
            self._in_box(line, words)
        elif self.stage is Stage.MEMBERS and words.startswith(("|", "+")):
            self._member(line, words.lstrip("| "))
        elif words.startswith(_LINKS):
            self._link(line, words)
        elif self.stage is Stage.CHAINED and (not words or HEADING in words):
            if words:
                self.stage = Stage.BOX if words.endswith(("╮", "┐", "-+")) else Stage.FRAMES
                self._owed, self.outermost = 1, ""
            self.add(line)
        elif HEADING in words or not self._room:
            return False
        else:
            self._room -= 1
            (self.lines if marked and not self._held else self._held).append(line)
        return True

    def _link(self, line: int, words: str) -> None:
        if self.stage is not Stage.CHAINED:
            self._chain = chained(self.raised[-1], words)
        self.lines += self._held
        self._held, self.stage = [], Stage.CHAINED
        self.add(line)

    def _in_box(self, line: int, words: str) -> None:
        if _BOX_END.match(words):
            self.stage = Stage.FRAMES
        elif not words.startswith(("│", "|")):
            return
        frame = _BOXED_FRAME.match(words)
        self.outermost = self.outermost or (frame[1] if frame else "")
        self.add(line, frame[0] if frame else "")

    def _in_frames(self, line: int, text: str) -> bool:
        words = text.strip()
        if boxed := words.startswith("|"):
            text = text.lstrip()[1:].removeprefix(" ")
            words = text.strip()
        indent = len(text) - len(text.lstrip())
        after_frame, self._after_frame = self._after_frame, False
        if HEADING in words:
            if self.headed and not self._just_stated:  # else those still owed were lost
                self._owed += words.count(HEADING)
                self.add(line)
        elif _IPYTHON_FRAME.match(words) or words.startswith('File "'):
            self._frame(text)
            self.add(line, words)
        elif words and indent > self._indent and self._room:
            self._room -= 1
            self.add(line)
        elif message := self._exception(line, words, after_frame):
            self._state(line, message, boxed)
        elif after_frame or self._continues_source(line, words):
            self.add(line)
        else:
            return self.headed
        return True

    def _frame(self, text: str) -> None:
        frame = PYTHON_FRAME.fullmatch(text.strip())
        self._indent = len(text) - len(text.lstrip())
        self._after_frame, self._just_stated, self._room = True, False, MAX_SOURCE_LINES
        self._wrapped |= frame is None and 'File "' in text and ", in " not in text
        self.outermost = self.outermost or (frame and frame["function"]) or "?"

    def _continues_source(self, line: int, words: str) -> bool:
        if self._wrapped and words and self._room and self.lines[-1] == line - 1:
            self._room -= 1
            return True
        return bool(words and not words.strip("^~ ")) or words.startswith(("[Previous l", "--"))

    def _exception(self, line: int, words: str, after_frame: bool) -> str:
        if self._owed > 1:
            words = _TANGLED_NAME.sub(r"\1: ", words)
        if _SURE_EXCEPTION.match(words):
            return words
        # Any other name could be some other output, or a line of source that lost its indentation.
        in_place = self._signed or self.lines[-1] == line - 1
        could_be_source = (after_frame and not self._indent) or (self._wrapped and ":" not in words)
        likely = self.headed and in_place and not could_be_source
        return words if likely and _ANY_EXCEPTION.match(words) else ""

    def _state(self, line: int, message: str, boxed: bool) -> None:
        self.add(line, gist(message))
        if self._chain:
            self.raised.pop()
        self.name = message[:MAX_MESSAGE]
        self.raised.append(Raised(line, self.name, self._chain))
        self._owed, self._chain = self._owed - 1, ()
        if self._owed > 0:
            self._just_stated = True
        else:
            self.stage = Stage.MEMBERS if boxed else Stage.MESSAGE
            self._room = MAX_MESSAGE_LINES

    def _member(self, line: int, words: str) -> None:
        stated = _SURE_EXCEPTION.match(words)
        self.add(line, gist(words) if stated else "")
        if stated and self.name.endswith(("sub-exception)", "sub-exceptions)")):
            self.name = words[:MAX_MESSAGE]
            self.raised[-1] = Raised(line, self.name)


def opened_by(line: int, text: str, stream: int = NOBODY) -> Traceback | None:
    """The traceback that begins on this line, with a heading or with a frame."""
    lead, heading, rest = text.partition(HEADING)
    if not heading:
        frame = PYTHON_FRAME.fullmatch(text.strip()) if 'File "' in text else None
        # faulthandler's frames, which have no comma before their function, are `backtraces`'.
        if not frame or frame[0][0] == "|" or (frame["function"] and ", in " not in text):
            return None
        trace = Traceback(line, stream, headed=False)
        trace._frame(text)
        return trace
    after = _AFTER_HEADING.match(rest)
    if after is None:
        return None  # quoted in some other text
    if lead.endswith("+ Exception Group "):
        lead = lead.removesuffix("+ Exception Group ").rstrip(" ")
    elif not rest.startswith(":"):  # IPython puts the exception's name there, and Rich a corner
        lead = lead.rstrip("╭┌+─- ") if after["box"] else ""
    trace = Traceback(line, stream, lead)
    trace._owed = text.count(HEADING)
    trace.ranks = (int(after["rank"]),) if after["rank"] else ()
    trace.stage = Stage.BOX if after["box"] else Stage.FRAMES
    return trace


def raised_in(lines: Iterable[tuple[int, str]]) -> Iterator[Raised]:
    """The exceptions of the tracebacks in one process's output."""
    trace: Traceback | None = None
    for line, text in lines:
        if trace and trace.follow(line, text):
            continue
        yield from trace.raised if trace else ()
        trace = opened_by(line, text)
    yield from trace.raised if trace else ()


def links(text: str) -> bool:
    """Whether a line says that the exception above it led to the one below."""
    return text.startswith(_LINKS)


def chained(inner: Raised, link: str) -> tuple[Inner, ...]:
    """The chain of the exception that follows `inner` and the line `link`."""
    latest = Inner(inner.line, inner.message, link.startswith(_DIRECT_LINK))
    return (*inner.chain[: MAX_CHAIN - 1], latest)


def passes_on(message: str) -> bool:
    """Whether all that an exception does is introduce another's traceback."""
    return bool(_PASSES_ON.match(message))


def without_digits(text: str) -> str:
    return text.translate(_ZEROS)
