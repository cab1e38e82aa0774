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
_MPI_END, _PYTHON_END = "*** End of error message", "Extension modules:"
_HANDLER = lazy(
    r"ucs_(?:debug|handle|error|fatal|log)|opal_(?:backtrace|show)|show_stackframe"
    r"|_{0,2}(?:GI_+)?(?:funlockfile|sigaction|restore_rt|killpg|L_unlock|sigtramp)"
    r"|_{0,2}(?:GI_+)?(?:pthread_kill|raise|gsignal|abort)\b"
    r"|lib(?:c|pthread|ucs)[.-][\w.-]*+\+0x|linux-vdso|c10::\w*Error::"
)


class Backtrace(Trace):
    def __init__(self, line: int, stream: int, title: str) -> None:
        super().__init__(line, stream, title)
        self.likeness = hash(gist(title))
        self.function = ""
        self.frames = 0

    def frame(self, line: int, function: str) -> None:
        self.add(line, function)
        self.frames += 1
        if function and not self.function and not _HANDLER.match(function):
            self.function = function[:MAX_FUNCTION]
            self.name += f" in {self.function}"


class Ucx(Backtrace):
    """All that are being printed to one stream. A frame goes to the first that it continues."""

    def __init__(self, first: Backtrace) -> None:
        super().__init__(first.lines[0], first.stream, "")
        self.unfinished, self.finished = [first], list[Backtrace]()

    def follow(self, line: int, text: str) -> bool:
        if frame := _UCX_FRAME.match(text):
            if trace := next((t for t in self.unfinished if t.frames == int(frame[1])), None):
                trace.frame(line, frame[2] or _glibc_function(frame[3]))
                self.add(line)
        elif text.startswith("=" * 20) and not text.strip("="):
            trace = max(self.unfinished, key=lambda trace: trace.frames)
            trace.add(line)
            self.add(line)
            self.unfinished.remove(trace)
            self.finished.append(trace)
        return bool(self.unfinished)


class OpenMpi(Backtrace):
    def follow(self, line: int, text: str) -> bool:
        if frame := _MPI_FRAME.match(text):
            self.frame(line, _glibc_function(frame[1]))
        elif text.startswith("Signal: "):
            self.name = text.removeprefix("Signal: ").partition(" (")[0][:40]
            self.add(line, self.name)
        elif text.startswith(("Signal code:", "Failing at address:", "Associated errno", _MPI_END)):
            self.add(line)
        return not text.startswith(_MPI_END)


class C10(Backtrace):
    def follow(self, line: int, text: str) -> bool:
        if frame := _C10_FRAME.match(text):
            self.add(line, frame[1] or "")
        return True


class Faulthandler(Backtrace):
    in_crashed_thread = False

    def follow(self, line: int, text: str) -> bool:
        frame = PYTHON_FRAME.match(text)
        if frame and self.in_crashed_thread:
            file = frame["path"].rpartition("/")[2]
            self.frame(line, f"{frame['function']} ({file}:{frame['line']})")
        elif text.startswith(_PYTHON_THREAD):
            self.in_crashed_thread = not text.startswith("Thread")
            self.add(line)
        elif frame or text.startswith(_PYTHON_END) or (not text and self.lines[-1] == line - 1):
            self.add(line)
        return not text.startswith(_PYTHON_END)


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
        trace = Backtrace(line.number, stream, signal)
        trace.speaker = speaker
        sharing = self.open.get(stream)
        if isinstance(sharing, Ucx) and len(sharing.unfinished + sharing.finished) <= MAX_SHARING:
            sharing.unfinished.append(trace)
        else:
            self.begin(Ucx(trace))

    @on("*** Process received signal", r"\*\*\* Process received signal", anywhere=True)
    def open_mpi(self, line: Line, match: Match) -> None:
        self.begin(OpenMpi(line.number, self.stream(line.number), "signal"))

    @on("Exception raised from ", r"Exception raised from (\S{1,120}) at ", anywhere=True)
    def c10(self, line: Line, match: Match) -> None:
        name = "C++ exception" if _HANDLER.match(match[1]) else f"C++ exception in {match[1]}"
        trace = C10(line.number, self.stream(line.number), name)
        upwards = range(line.number, max(line.number - 1 - MAX_MESSAGE_LINES, -1), -1)
        trace.speaker = next(filter(None, map(self.stream, upwards)), NOBODY)
        self.begin(trace)

    @on("Fatal Python error: ", r"Fatal Python error: (.{1,100})", anywhere=True)
    def python(self, line: Line, match: Match) -> None:
        self.begin(Faulthandler(line.number, self.stream(line.number), match[1].strip()))

    def record(self, trace: Backtrace) -> None:
        for each in trace.finished + trace.unfinished if isinstance(trace, Ucx) else [trace]:
            super().record(each)


def _glibc_function(frame: str) -> str:
    """`/lib/libm.so(exp+0x1f)[0x7f..]` gives `exp`, and without a symbol `libm.so+0x1f`."""
    found = _GLIBC_FRAME.match(body(frame))
    return "" if not found else found[2] or found[1] + found[3]
