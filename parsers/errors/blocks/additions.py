"""What a message needs from outside its own lines to be understood without the log."""

from logtui.parsers.errors.blocks.messages import is_bare
from logtui.parsers.errors.blocks.passage import Passage
from logtui.parsers.errors.frames import PYTHON_FRAME
from logtui.parsers.text.patterns import lazy

# An assertion's source is this near to it, beyond carets and the rest of a long call.
MAX_SOURCE_DISTANCE = 12
MAX_LINTER_ROWS = 200

_ASSERTS_TRUTH = lazy(r"AssertionError(?:|: (?:False is not true|True is not false|une\w++ None))")
_ASSERTING = lazy(r"(?:>?\s*+|.{1,200}?: )((?:assert\b|(?:self\.|torch\._)assert).*)")
_COMPLAINT = lazy(r"\d++:\d++ ++(?:error|✖) |\[warn\] Code style issues ")
_ROW = lazy(r"\s*+(?:##\[\w++\] *+)?\d++:\d++ ")
_FILE = lazy(r"(?:\[warn\] )?(\S{1,300}\.\w{1,10})\s*+")
# Python gives a signal as a negative exit code. -1 and -2 are more often a program's own.
_SIGNAL = lazy(
    r"(?i)(?:(?:exit|return) ?(?:code|status)|with code|but got)[ :=]{1,4}-([3-9]|\d\d)\b"
    r"|\bsignal:? (\d\d?)\b(?! ?\()|received (\d\d?) death signal"
)
# Linux's, from 1, whichever system the log is read on.
_SIGNAL_NAMES = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM"
_SIGNALS = dict(enumerate(_SIGNAL_NAMES.split(), 1)) | {24: "XCPU", 25: "XFSZ"}


def with_source(message: str, passage: Passage) -> str:
    """A bare `AssertionError` gains its source, and any other bare exception its function."""
    if _ASSERTS_TRUTH.fullmatch(message) and (source := _source(passage) or _assertion(passage)):
        return f"{message.rstrip(': ')}: {source}"
    if not is_bare(message):
        return ""
    frames = map(PYTHON_FRAME.match, passage.above(MAX_SOURCE_DISTANCE))
    function = next((frame["function"] for frame in frames if frame), None)
    return f"{message} in {function}" if function else message


def with_file(message: str, passage: Passage) -> str:
    """ESLint and Prettier name the file above their complaints."""
    if not _COMPLAINT.match(message):
        return message
    heading = next((text for text in passage.above(MAX_LINTER_ROWS) if not _ROW.match(text)), "")
    file = _FILE.fullmatch(heading)
    if file is None:
        return message
    return f"{file[1]}:{message}" if _ROW.match(message) else f"{file[1]}: {message}"


def with_signal(message: str) -> str:
    found = _SIGNAL.search(message)
    name = _SIGNALS.get(int(found[found.lastindex or 0])) if found else None
    return f"{message} (SIG{name})" if name and f"SIG{name}" not in message else message


def _assertion(passage: Passage) -> str:
    found = map(_ASSERTING.match, passage.above(MAX_SOURCE_DISTANCE))
    return next((match[1].strip() for match in found if match), "")


def _source(passage: Passage) -> str:
    """The lines that Python quotes for the last frame, if they are a whole statement."""
    quoted: list[str] = []
    for text in passage.above(MAX_SOURCE_DISTANCE):
        if PYTHON_FRAME.match(text):
            cut = quoted and quoted[-1].count(")") > quoted[-1].count("(")
            return "" if cut else " ".join(reversed(quoted))
        if not text.strip():
            break
        if text.strip(" ^~"):
            quoted.append(text.strip())
    return ""
