"""How runners spell results, totals and times. They differ little, so all share one vocabulary."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from logtui.model.status import Status
from logtui.parsers.engine.rules import MAX_MATCHED
from logtui.parsers.text.layers import SPELT_ESCAPES
from logtui.parsers.text.patterns import lazy

SECONDS = r"\d{1,9}(?:\.\d{1,9})?"
# For markers: what follows a word that a runner may colour by itself.
WORD_ENDS = (" ", "\x1b", *SPELT_ESCAPES)
# For markers: the end of `12) `, in a numbered list.
LIST_NUMBERS = tuple(f"{digit}) " for digit in range(10))

_SPELLINGS = {
    Status.PASSED: "pass passed ok succeeded . ✓ √",
    Status.FAILED: "fail failed failure failures f x ✕ × ✘",
    Status.ERROR: "error errors e",
    Status.SKIPPED: "skip skips skipped pending todo ignored incomplete s - ○ ✎ ↓ □",
    Status.XFAILED: "xfail xfailed expected",
    Status.XPASSED: "xpass xpassed",
    Status.FLAKY: "flaky flaked flakes",
}
_STATUSES = {word: status for status, words in _SPELLINGS.items() for word in words.split()}
_ALL_TESTS = ("test", "tests", "example", "examples", "run", "runs")
_COUNT = lazy(r"\b(?:(\d{1,9}) ([a-z]++)|([a-z]++)(?:: {1,9}+|=)(\d{1,9}))")
_AMOUNT = lazy(rf"(?<![\d.])({SECONDS}) ?(us|ms|[smh])")
_UNITS = {"us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}


def status_of(word: str) -> Status:
    return _STATUSES[word.lower()]


def tally(text: str) -> Counter[str]:
    """`2 passed; 1 failed` or `Passed: 2, Failed: 1`, by the words in lower case."""
    counts = _COUNT.findall(text[:MAX_MATCHED].lower())
    return Counter({after or before: int(first or last) for first, after, before, last in counts})


def totals_in(text: str) -> Counter[Status]:
    """The same by status. Where passes are not counted, they are the rest of all the tests."""
    counts, totals = tally(text), Counter[Status]()
    for word in counts.keys() & _STATUSES.keys():
        totals[_STATUSES[word]] += counts[word]
    if Status.PASSED not in totals:
        others = totals.total() - totals[Status.FLAKY]
        totals[Status.PASSED] = max(max(counts[word] for word in _ALL_TESTS) - others, 0)
    return totals


def common_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many characters, or words, both start with."""
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


@lru_cache(1024)  # most tests take the same few milliseconds
def seconds_in(text: str | None) -> float | None:
    """`21 ms`, `5.2m` or `1 hour 3 mins`."""
    amounts = _AMOUNT.findall((text or "")[:100])
    return sum(float(amount) * _UNITS[unit] for amount, unit in amounts) if amounts else None
