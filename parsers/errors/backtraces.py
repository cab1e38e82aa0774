"""Native backtraces, as UCX, Open MPI, c10 and Python's faulthandler print them.

    [oak2:4414 :1:4480] Caught signal 11 (Segmentation fault: address not mapped to object)
    ==== backtrace (tid:   4480) ====
     2 0x0000000000010958 reduce_chunk()  ???:0
    [oak2:04414] *** Process received signal ***
    [oak2:04414] [ 3] ./ring(reduce_chunk+0xd3)[0x7f10c2a287f3]
    Exception raised from reduce_chunk at reduce.cpp:65 (most recent call first):
    frame #0: c10::Error::Error(std::string) + 0x57 (0x7f10c2a287f3 in libc10.so)
    Fatal Python error: Segmentation fault
      File "fit.py", line 7 in load

Each is named for its first frame below the signal handler. UCX's carries no pid, and is joined to
its process by the thread's id.
"""

from enum import Enum, auto

from logtui.model.containers import JournalDict
from logtui.model.speakers import NOBODY
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.errors.frames import PYTHON_FRAME
from logtui.parsers.errors.traces import Trace, TraceReader
from logtui.parsers.text.likeness import gist
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body

# A C++ function's name with its template arguments can fill a screen.
MAX_FUNCTION = 120
# c10 prints its backtrace at the end of an error's message, which is at most this many lines long.
MAX_MESSAGE_LINES = 4
# No more backtraces than this are told apart in one stream: about the processes of one node.
MAX_SHARING = 256

_UCX_FRAME = lazy(r"(\d{1,4}+) ++(?:0x[0-9a-f]++ (.{1,2000}?)\(\)(?: |$)|(\S++))")
_GLIBC_FRAME = lazy(r"(?:[^()\s]{0,1000}/|)([^()\s/]{1,200}+)\(([^+)]{0,1000}+)(\+0x[0-9a-f]++|)\)")
_MPI_FRAME = lazy(r"\[ ?\d{1,3}\] (?:\[[\d,]++\]<\w++>:)?(.*)")
_C10_FRAME = lazy(r"frame #\d{1,4}+: (.{1,2000}?)(?: \+ 0x| \(0x|$)|<omitting python frames>")
_PYTHON_THREAD = ("Thread 0x", "Current thread", "Stack (most", "Garbage-collecting", "<no Python")
_HANDLER = lazy(
    r"ucs_(?:debug|handle|error|fatal|log)|opal_(?:backtrace|show)|show_stackframe"
    r"|_{0,2}(?:GI_+)?(?:funlockfile|sigaction|restore_rt|killpg|L_unlock|sigtramp)"
    r"|_{0,2}(?:GI_+)?(?:pthread_kill|raise|gsignal|abort)\b"
    r"|lib(?:c|pthread|ucs)[.-][\w.-]*+\+0x|linux-vdso|c10::\w*Error::"
)


class Dialect(Enum):
    UCX = auto()
    OPEN_MPI = auto()
    C10 = auto()
    PYTHON = auto()


class Backtrace(Trace):
    def __init__(self, speaker: int, form: Dialect, title: str) -> None:
        super().__init__(speaker)
        self.form = form
        self.name = self.title = title
        self.function = ""
        self.frames = 0
        self.others: list[Backtrace] = []  # UCX's that are being printed to the same stream
        self.crashed_thread = False

    def frame(self, function: str) -> str:
        self.frames += 1
        if function and not self.function and not _HANDLER.match(function):
            self.function = function[:MAX_FUNCTION]
            self.name = f"{self.title} in {self.function}"
        return function


class Backtraces(TraceReader[Backtrace]):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        # By thread id: the speaker, and the signal's name.
        self.signals = JournalDict[int, tuple[int, str]](self.tree.journal)

    @on("Caught signal ", r":(\d{1,9})\] Caught signal \d++ \(([\w ]{1,40})", anywhere=True)
    def caught(self, line: Line, match: Match) -> None:
        self.signals[int(match[1])] = self.stream(line.number), match[2]

    @on("==== backtrace", r"==== backtrace (?:\(tid: *+(\d{1,9})\) )?====", anywhere=True)
    def ucx(self, line: Line, match: Match) -> None:
        stream = self.stream(line.number)
        speaker, signal = self.signals.get(int(match[1] or 0), (stream, "backtrace"))
        trace = Backtrace(speaker, Dialect.UCX, signal)
        first = self.open.get(stream)
        if first and first.form is Dialect.UCX and len(first.others) < MAX_SHARING:
            first.others.append(trace)
            trace.add(line.number)
        else:
            self.begin(trace, stream, line.number)

    @on("*** Process received signal", r"\*\*\* Process received signal", anywhere=True)
    def open_mpi(self, line: Line, match: Match) -> None:
        stream = self.stream(line.number)
        self.begin(Backtrace(stream, Dialect.OPEN_MPI, "signal"), stream, line.number)

    @on("Exception raised from ", r"Exception raised from (\S{1,120}) at ", anywhere=True)
    def c10(self, line: Line, match: Match) -> None:
        stream = speaker = self.stream(line.number)
        above = range(line.number - 1, max(line.number - 1 - MAX_MESSAGE_LINES, -1), -1)
        if stream == NOBODY:
            speaker = next(filter(None, map(self.stream, above)), NOBODY)
        trace = Backtrace(speaker, Dialect.C10, "C++ exception")
        trace.frame(match[1])
        self.begin(trace, stream, line.number)

    @on("Fatal Python error: ", r"Fatal Python error: (.{1,100})", anywhere=True)
    def python(self, line: Line, match: Match) -> None:
        stream = self.stream(line.number)
        self.begin(Backtrace(stream, Dialect.PYTHON, match[1].strip()), stream, line.number)

    def follow(self, trace: Backtrace, stream: int, line: int, text: str) -> None:
        if trace.form is Dialect.UCX:
            self._ucx_line(trace, stream, line, text.strip())
        elif trace.form is Dialect.OPEN_MPI:
            self._open_mpi_line(trace, stream, line, text.strip())
        elif trace.form is Dialect.PYTHON:
            self._python_line(trace, stream, line, text.strip())
        elif frame := _C10_FRAME.match(text.strip()):
            self.take(trace, stream, line, frame[1] or "")

    def _ucx_line(self, first: Backtrace, stream: int, line: int, text: str) -> None:
        """Frames carry no mark of their process: each goes to the first trace that it continues."""
        traces = [first, *first.others]
        if frame := _UCX_FRAME.match(text):
            trace = next((t for t in traces if t.frames == int(frame[1])), None)
            if trace is not None:
                trace.add(line, trace.frame(frame[2] or _glibc_function(frame[3])))
                self.heard(first, stream, line)
        elif text.startswith("=" * 20) and not text.strip("="):
            ended = max(traces, key=lambda trace: trace.frames)
            ended.add(line)
            rest = [trace for trace in traces if trace is not ended]
            first.others = []
            self.open[stream] = ended
            self.end(stream)
            if rest:
                rest[0].others = rest[1:]
                self.heard(rest[0], stream, line)

    def _open_mpi_line(self, trace: Backtrace, stream: int, line: int, text: str) -> None:
        if frame := _MPI_FRAME.match(text):
            self.take(trace, stream, line, trace.frame(_glibc_function(frame[1])))
        elif text.startswith("Signal: "):
            trace.name = trace.title = text.removeprefix("Signal: ").partition(" (")[0][:40]
            self.take(trace, stream, line, trace.title)
        elif text.startswith(("Signal code:", "Failing at address:", "Associated errno")):
            self.take(trace, stream, line)
        elif text.startswith("*** End of error message"):
            self.take(trace, stream, line)
            self.end(stream)

    def _python_line(self, trace: Backtrace, stream: int, line: int, text: str) -> None:
        if frame := PYTHON_FRAME.match(text):
            where = f"{frame['function']} ({frame['path'].rpartition('/')[2]}:{frame['line']})"
            self.take(trace, stream, line, trace.frame(where) if trace.crashed_thread else "")
        elif text.startswith(_PYTHON_THREAD):
            trace.crashed_thread = not text.startswith("Thread")
            self.take(trace, stream, line)
        elif text.startswith("Extension modules:"):
            self.take(trace, stream, line)
            self.end(stream)
        elif not text and trace.lines[-1] == line - 1:
            self.take(trace, stream, line)

    def record(self, trace: Backtrace, stream: int) -> None:
        for each in (trace, *trace.others):
            each.likeness = hash((each.likeness, gist(each.name)))
            super().record(each, stream)


def _glibc_function(frame: str) -> str:
    """`/lib/libm.so(exp+0x1f)[0x7f..]` gives `exp`, and without a symbol `libm.so+0x1f`."""
    found = _GLIBC_FRAME.match(body(frame))
    return "" if not found else found[2] or found[1] + found[3]
