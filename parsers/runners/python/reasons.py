"""Finds the line that says why a test failed, in the traceback that its runner printed.

    >       assert total == 17                 Traceback (most recent call last):
    E       assert 14 == 17                      File "cart.py", line 3, in total
                                               KeyError: 'price'

Of a chain of exceptions the last one counts, unless all it does is pass on another.
"""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from logtui.model import weights
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.tree import Tree
from logtui.parsers.text.patterns import lazy

# The longest real tracebacks, with locals, have a few thousand lines.
MAX_TRACEBACK_LINES = 20_000
# Enough of what a doctest expected, and got, for one row.
MAX_DOCTEST_LINES = 8

_MARKED = lazy(r"E(?: ++|$)")
_EXCEPTION = lazy(r"(?:(?:[\w<>]++\.)++\w++|_?[A-Z]\w*+|error)(?::(?: |$)|$)")
_WELL_NAMED = lazy(r"[\w.]*(?:Error|Exception|Warning|Exit|Interrupt)\b")
_FRAME = lazy(r'\s*+File "')
_CHAINED = ("The above exception was the direct cause", "During handling of the above exception")
_PASSES_ON = lazy(
    r"[\w.]++: (?:Process \d++ exited with error code \d++ and exception"
    r"|Caused by (?:sample|reference|error) input"
    r"|Unexpected exception when running generated"
    r"|Caught \w++ in (?:DataLoader worker|replica))"
    r"|[\w.]*ProcessRaisedException"
)
_TIMEOUT = lazy(r"Failed: Timeout|[\w.]*Timeout\w{0,80}+(?::|$)|.{0,80}\btimed out\b")
_ASSERTION = ("assert ", "AssertionError", "Failed: ", "[XPASS(strict)]", "Expected:")


class _Raised(NamedTuple):
    line: int
    message: str
    chained: bool


def kind_of(message: str) -> str:
    if message.startswith(_ASSERTION) and not message.startswith("Failed: Timeout"):
        return "assertion"
    return "timeout" if _TIMEOUT.match(message) else "exception"


def report_reason(tree: Tree, start: int, stop: int, weight: int, kind: str = "") -> None:
    """Report the reason in a range of lines; failing that, its first line that says anything."""
    lines = tree.lines.texts(start, min(stop, start + MAX_TRACEBACK_LINES))
    texts = [text[:MAX_MESSAGE].rstrip() for text in lines]
    reason = None
    for raised in _exceptions(texts):
        if (
            reason is None
            or _PASSES_ON.match(reason.message)
            or (raised.chained and not _PASSES_ON.match(raised.message))
        ):
            reason = raised
    reason = reason or _doctest_mismatch(texts)
    if reason is None:
        index = next((i for i, text in enumerate(texts) if _says_something(text)), None)
        if index is None:
            return
        reason, weight = _Raised(index, texts[index], False), weights.MARKED
    message = reason.message
    if message.endswith(":"):  # numpy's assertions, for one, start on the next line
        after = (_unmarked(text).strip() for text in texts[reason.line + 1 : reason.line + 3])
        message = f"{message} {next(filter(_says_something, after), '')}"
    tree.report(FailureLine(start + reason.line, message, kind or kind_of(message), weight=weight))


def _exceptions(texts: Iterable[str]) -> Iterator[_Raised]:
    in_traceback = was_marked = chained = after_frame = False
    for index, text in enumerate(texts):
        marked = _MARKED.match(text)
        if marked:
            text = text[marked.end() :]
        if text.startswith(_CHAINED):
            chained = True
        elif "Traceback (most recent call last)" in text or (marked and _FRAME.match(text)):
            in_traceback = True
        elif (marked and not was_marked and text) or (in_traceback and _raises(text, after_frame)):
            yield _Raised(index, text.removeprefix("  | "), chained)
            in_traceback = chained = False
        was_marked, after_frame = bool(marked), bool(_FRAME.match(text))


def _doctest_mismatch(texts: list[str]) -> _Raised | None:
    for index, text in enumerate(texts):
        if text in ("Expected:", "Expected nothing"):
            block = takewhile(_says_something, texts[index : index + MAX_DOCTEST_LINES])
            return _Raised(index, " ".join(map(str.strip, block)), False)
    return None


def _raises(text: str, after_frame: bool) -> bool:
    text = text.removeprefix("  | ")  # an exception group's margin
    # Where indentation was lost, a frame's line of source can look like an exception.
    return bool(_EXCEPTION.match(text) and (not after_frame or _WELL_NAMED.match(text)))


def _unmarked(text: str) -> str:
    marked = _MARKED.match(text)
    return text[marked.end() :] if marked else text


def _says_something(text: str) -> bool:
    return bool(text.strip("-=_ ")) and not text.startswith("[gw")
