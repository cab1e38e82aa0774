"""Finds the line that says why a test failed, in the traceback that its runner printed.

    >       assert total == 17                 Traceback (most recent call last):
    E       assert 14 == 17                      File "cart.py", line 3, in total
                                               KeyError: 'price'

Of a chain of exceptions the last one counts, unless all it does is pass on another.
"""

from collections.abc import Iterable
from itertools import islice, takewhile

from logtui.model import weights
from logtui.model.failure import FailureLine
from logtui.parsers.engine.scope import Scope
from logtui.parsers.errors.traceback_reader import (
    Raised,
    chained,
    links,
    opened_by,
    passes_on,
    raised_in,
)
from logtui.parsers.runners.bodies import body_lines
from logtui.parsers.runners.differences import SHORT_MESSAGE, with_difference
from logtui.parsers.runners.tool import PastLine, past_lines
from logtui.parsers.text.patterns import lazy

# The longest real tracebacks, with locals, have a few thousand lines.
MAX_TRACEBACK_LINES = 20_000
# Enough of what a doctest expected, and got, for one row.
MAX_DOCTEST_LINES = 8

_MARKED = lazy(r"E(?: ++|$)")
_TIMEOUT = lazy(r"Failed: Timeout|[\w.]*Timeout\w{0,80}+(?::|$)|.{0,80}\btimed out\b")
_ASSERTION = ("assert ", "AssertionError", "Failed: ", "[XPASS(strict)]", "Expected:")


def kind_of(message: str) -> str:
    if message.startswith(_ASSERTION) and not message.startswith("Failed: Timeout"):
        return "assertion"
    return "timeout" if _TIMEOUT.match(message) else "exception"


def report_reason(scope: Scope, start: int, stop: int, weight: int, kind: str = "") -> None:
    """Report the reason in a range of lines; failing that, its first line that says anything."""
    lines = list(islice(past_lines(scope, start, stop), MAX_TRACEBACK_LINES))
    reason = _reason_among(_exceptions(lines)) or _doctest_mismatch(lines)
    if reason is None:
        reason = next((Raised(*line) for line in lines if _says_something(line[1])), None)
        weight = weights.MARKED
    if reason is not None:
        line, message, chain = reason
        kind = kind or kind_of(message)
        if kind == "assertion" and not _is_short_and_alone(lines, reason):
            message = _with_difference(scope, PastLine(line, message), stop)
        scope.tree.report(FailureLine(line, message, kind, weight=weight, chain=chain))


def _is_short_and_alone(lines: list[PastLine], reason: Raised) -> bool:
    """Whether pytest marks just this line, so that there is no difference to look for."""
    marks = [bool(_MARKED.match(text)) for line, text in lines if 0 <= line - reason.line <= 1]
    return marks == [True, False] and len(reason.message) <= SHORT_MESSAGE


def _with_difference(scope: Scope, reason: PastLine, stop: int) -> str:
    texts = [text for _, text in body_lines(scope, reason.number, stop)]
    if _MARKED.match(texts[0]):
        texts = [text[1:] for text in takewhile(_MARKED.match, texts)]
    whole = texts[0].strip()  # the reason has only the start of a long line
    return with_difference(whole if whole.startswith(reason.text) else reason.text, texts)


def _reason_among(exceptions: Iterable[Raised]) -> Raised | None:
    reason = None
    for raised in exceptions:
        if passes_on(raised.message) and raised.chain:
            reason = reason or Raised(*raised.chain[-1][:2], raised.chain[:-1])
        elif reason is None or passes_on(reason.message) or raised.chain:
            reason = raised
    return reason


def _exceptions(lines: list[PastLine]) -> list[Raised]:
    """Those that pytest marks, and those of Python's own tracebacks, marked or not."""
    unmarked = ((line, f" {text[1:]}" if _MARKED.match(text) else text) for line, text in lines)
    found = {raised.line: raised for raised in raised_in(unmarked)}
    latest, link, was_marked = None, "", False
    for line, text in lines:
        marked = _MARKED.match(text)
        words = text[marked.end() :] if marked else ""
        if words and not was_marked and line not in found and not opened_by(line, words):
            found[line] = Raised(line, words)
        if line in found:
            if latest and link:
                found[line] = found[line]._replace(chain=chained(latest, link))
            latest, link = found[line], ""
        link, was_marked = text if links(text) else link, bool(marked)
    return sorted(found.values())


def _doctest_mismatch(lines: list[PastLine]) -> Raised | None:
    for index, (line, text) in enumerate(lines):
        if text in ("Expected:", "Expected nothing"):
            under = (text for _, text in lines[index : index + MAX_DOCTEST_LINES])
            return Raised(line, " ".join(map(str.strip, takewhile(_says_something, under))))
    return None


def _says_something(text: str) -> bool:
    return bool(text.strip("-=_ ")) and not text.startswith("[gw")
