"""Finds the signature in a line, and reads the ranks, host, pid and signal that it gives."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from logtui.model import kinds
from logtui.model.failure import FailureLine
from logtui.model.slicing import paced
from logtui.parsers.errors.signatures.faults import DEATHS, FAULTS
from logtui.parsers.errors.signatures.launchers import LAUNCHERS, RETRY
from logtui.parsers.errors.signatures.schedulers import REPORTS, STOPS
from logtui.parsers.errors.signatures.signature import SIGNAL_WORDS, Signature
from logtui.parsers.errors.signatures.symptoms import SYMPTOMS
from logtui.parsers.text.patterns import lazy, linear
from logtui.parsers.text.tags import short_host

SIGNATURES = (RETRY, *FAULTS, *STOPS, *LAUNCHERS, *REPORTS, *SYMPTOMS)
_BY_MARKER = tuple((marker, row) for row in SIGNATURES for marker in row.markers)
MARKERS = tuple(dict.fromkeys(marker for marker, _ in _BY_MARKER))
_ANY_MARKER = r"\Q" + r"\E|\Q".join(MARKERS)

# A pattern is tried this far to each side of its marker, however long the line is.
REACH = 400
# A list of ranks may be as long as this, and a range in it may hold this many.
LIST_REACH = MAX_LISTED = 100_000

_SIGNAL_NAMES = {"ILL": 4, "ABRT": 6, "BUS": 7, "FPE": 8, "KILL": 9, "SEGV": 11, "TERM": 15}
# Source code, as a traceback or an echoed script shows it, only quotes a signature.
_SOURCE_CODE = lazy(
    r"[>+ ]{0,80}+(?:(?:raise|if|elif|except|assert|with|echo|grep|return|#) |print\(|self\.|[\"'])"
)
_RANGE = lazy(r"(\d{1,7})(?:-(\d{1,7}))?")


class SignatureMatch(NamedTuple):
    signature: Signature
    start: int = 0
    end: int = 0
    ranks: tuple[int, ...] = ()
    tasks: tuple[int, ...] = ()
    host: str = ""
    pid: int | None = None
    signal: int | None = None

    @property
    def meaning(self) -> Signature:
        """The row for the signal that the line reports, if it does; else its own."""
        return DEATHS.get(self.signal or 0, self.signature)


def read(text: str) -> SignatureMatch | None:
    """`text` is a line without its prefixes."""
    for marker, signature in _BY_MARKER:
        if marker in text:
            at = text.find(marker)
            reach = LIST_REACH if "<ranks>" in signature.source else REACH
            if match := signature.pattern.search(text, max(at - reach, 0), at + reach):
                return None if _SOURCE_CODE.match(text) else _reading(signature, match)
    return None


# Many ranks say the same, and a live log is judged again after each append.
read_message = lru_cache(4096)(read)


def has_a_marker(text: str) -> bool:
    """Quicker than `read`, for many texts that all differ."""
    return bool(linear(_ANY_MARKER)(text.encode(errors="replace")))


def spotted(failures: Iterable[FailureLine]) -> Iterator[tuple[FailureLine, SignatureMatch]]:
    """In the log's order, those that were reported for their signature, each with that."""
    found = [failure for failure in paced(failures) if failure.kind == kinds.SPOTTED]
    for failure in paced(sorted(found, key=lambda failure: failure.line)):
        if match := read_message(failure.message):
            yield failure, match


def _reading(signature: Signature, match: re.Match[str]) -> SignatureMatch:
    found = match.groupdict()
    ranks, tasks = numbers(found.get("rank") or ""), numbers(found.get("task") or "")
    if ranks and signature.outside:  # the flight recorder repeats itself for each culprit
        again = signature.pattern.finditer(match.string, match.end(), match.end() + LIST_REACH)
        ranks += numbers(",".join(each["rank"] for each in again))
    host = short_host(found.get("host") or "")
    pid = int(found["pid"]) if found.get("pid") else None
    signal = _signal(found.get("signal"), found.get("code"))
    return SignatureMatch(signature, *match.span(), ranks, tasks, host, pid, signal)


def numbers(listed: str) -> tuple[int, ...]:
    """`4-6,9` as (4, 5, 6, 9)."""
    found: list[int] = []
    for low, high in _RANGE.findall(listed) if listed else ():
        found += range(int(low), int(high or low) + 1)[: MAX_LISTED - len(found)]
    return tuple(found)


def _signal(name: str | None, code: str | None) -> int | None:
    if name:
        if name.isdecimal():
            return int(name)
        return SIGNAL_WORDS.get(name) or _SIGNAL_NAMES.get(name.removeprefix("SIG"))
    # Python gives a signal as -N, a shell as 128 + N, and ssh as -N modulo 256.
    status = int(code or 0)
    return next((n for n in (-status, status - 128, 256 - status) if 1 < n < 16), None)
