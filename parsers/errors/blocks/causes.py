"""The errors that an error wraps, as each language prints them. The outermost comes first.

    java.lang.IllegalStateException: no pool     Error: no pool                error: no pool
        at Pool.open(Pool.java:9)                    at open (pool.js:9:3) {
    Caused by: java.net.ConnectException           [cause]: Error: refused     Caused by:
                                                                                 refused
Python prints the innermost first, so its reader has kept the chain.
"""

from collections.abc import Iterator
from itertools import islice

from logtui.model.failure import Inner
from logtui.parsers.errors.blocks.messages import is_vague
from logtui.parsers.errors.blocks.passage import Passage, Said
from logtui.parsers.errors.frames import is_frame
from logtui.parsers.text.patterns import lazy

# The lines of a message that can stand between an exception and its frames.
MAX_MESSAGE_LINES = 40
MAX_SCRIPT_LINES = 300

_MARKS = (
    r"#? ?-{0,3} ?(?:Caused by|caused by:|[Cc]ause:|Root cause:)(?::| ---|)",
    r"\[cause\]:|\[errors\]: \[",  # Node
    r"--->|-{4,}+(?= \w++\.\w)",  # .NET
    r"[├╰][─>▶]{2,3}+(?! \[\d++ lines)",  # uv and pip
    r"(?:P?MPI|internal_)\w++\(\d++\)\.*+:",  # MPICH's error stack
)
# Ruby has no mark: a cause follows the frames of the exception that it led to.
_RUBY = r"(?=\S{1,300}:\d++:in [`'][^']{1,200}+': .*\([A-Z][\w:]*+\)$)"
_CAUSE = lazy(rf"(?:{'|'.join(_MARKS)})(?: |$)|{_RUBY}")
_RULES = ("-" * 8, "=" * 8, "_" * 8)  # the next part of a report
_NUMBERED = lazy(r"\d{1,2}: ")
_THROWN = lazy(r"(?:^|[ \]])[\w.$]{0,200}(?:Error|Exception|Failure)\b")
_QUALIFIED = lazy(r"(?:\w++\.){2,12}+[\w$]{0,200}(?:Error|Exception)(?:: |$)")
_SCRIPTED = lazy(r"[\w.]{0,200}(?:Error|Exception): \S")
_NEW_ERROR = lazy(
    r"(?:Exception in thread|[\w.$]{0,200}(?:Error|Exception)(?::|$)|(?i:error)[:\[])"
)
# Python code catches these to find something out, and then raises what it has to say.
_PROBE = lazy(
    r"(?:KeyError|IndexError|AttributeError|StopIteration|_?queue\.Empty|[\w.]*CancelledError)\b"
)


def below(passage: Passage) -> Iterator[Said]:
    latest, framed = passage.head, False
    strays = 0  # lines since the latest error that only its frames can show to be its message
    listing = False  # the causes are on the lines under `Caused by:`
    for said in _without_suppressed(passage):
        words = said.words
        numbered = listing and (_CAUSE.fullmatch(latest.words) or said.indent <= latest.indent)
        mark = _CAUSE.match(words) or (_NUMBERED.match(words) if numbered else None)
        if mark and strays and not framed:
            return
        if mark and mark.end() == len(words):
            latest, listing = said, True
        elif mark or (listing and _CAUSE.fullmatch(latest.words)):
            latest, framed, strays = said, False, 0
            yield said._replace(text=words[mark.end() if mark else 0 :].lstrip("# "))
        elif listing and said.indent > latest.indent:
            continue  # the rest of a cause, which may be a backtrace with numbers of its own
        elif is_frame(words) or words.lower() == "stack backtrace:":
            framed, listing = True, False
        elif words.startswith(_RULES) and said.indent <= passage.head.indent:
            return
        elif not words or words.startswith(("note: ", "help: ")):
            continue
        elif said.indent > passage.head.indent:
            strays += latest is passage.head
        elif framed or strays >= MAX_MESSAGE_LINES or not _may_run_on(latest.words, words):
            return
        else:
            strays += 1


def thrown(passage: Passage) -> Said | None:
    """The exception that a logger printed under its own message."""
    said = next((said for said in islice(passage, 2) if said.words), None)
    return said if said and _QUALIFIED.match(said.words) else None


def scripted(passage: Passage) -> Said | None:
    """TorchScript's traceback quotes whole functions, unindented, before its exception."""
    lines = islice(passage, MAX_SCRIPT_LINES)
    return next((said for said in lines if not said.indent and _SCRIPTED.match(said.words)), None)


def _without_suppressed(passage: Passage) -> Iterator[Said]:
    """An exception that Java suppressed has causes of its own, indented as it is."""
    indent = None
    for said in passage:
        if said.words and (indent is None or said.indent < indent):
            indent = said.indent if said.words.startswith("Suppressed: ") else None
            if indent is None:
                yield said


def _may_run_on(exception: str, words: str) -> bool:
    return bool(_THROWN.search(exception[:300])) and not _NEW_ERROR.match(words)


def above(outer: str, chain: tuple[Inner, ...]) -> tuple[list[Said], Said | None]:
    """Of a Python chain: those that the failure wraps, or else the one that it interrupted."""
    causes: list[Said] = []
    for line, message, direct in reversed(chain):
        adds = message.partition(": ")[2] not in outer
        if adds and (is_vague(outer) or not _PROBE.match(message)):
            if not (direct or is_vague(outer)):
                return causes, None if causes else Said(line, message)
            causes.append(Said(line, message))
            outer = message
    return causes, None
