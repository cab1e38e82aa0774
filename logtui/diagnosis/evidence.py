"""What one line says for or against being the reason for a failure, whatever tool printed it.

A line scores the points of the first *claim* that it makes, plus those of every *doubt* about it.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from logtui.diagnosis.claims import (
    ADVICE,
    CLAIMS,
    DOUBTS,
    FAILED_TEST,
    GIVING_UP,
    REMARK,
    TALLY,
    Claim,
)
from logtui.diagnosis.vagueness import says_why
from logtui.model import kinds
from logtui.parsers.text.layers import DATE, TIME
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import STACK

# The start of a line says what it is; the rest may be a whole command line or document.
MAX_READ = 300


class Reading(NamedTuple):
    claim: Claim
    doubts: tuple[Claim, ...] = ()

    @property
    def points(self) -> float:
        return self.claim.points + sum(doubt.points for doubt in self.doubts)


_FRAME = r"\s*(?:at \S+(?: \S+)? ?\(|at /|from \S+:\d|File \"|(?:# )?\S+:\d+: ?in (?!.*': ))"
# With those of Julia, Go and native code, and Java's count of more.
_ANY_FRAME = lazy(rf"{_FRAME}|\s*(?:\[\d+\] |@ |#\d+ |\.{{3}} \d+ )|\t/|[\w./*()-]+\(.*\)$")
_SUCCESS = lazy(
    r"(?:\[\w+\])?\s*(?:[✓✔√]|ok\b|PASS(?:ED)?\b|--- PASS|=== RUN|\[\+\])"
    r"|.*(?:\.\.\. ?ok|(?<!(?i:not) )\b(?:PASSED|OK))$"
    r"|.*\.{3}(?:\(.{0,30}\))?(?:Passed|Skipped)$|\s*\[✓\]"
    r"|.*\.\.\. (?:expected failure|skipped)|\s*not ok .*# (?:TODO|SKIP)"
    r"|Test Case .* (?:started|passed)"
)
# Not a message at all: an echoed command, a CI marker, a stack frame, quoted source, a probe.
_SILENT = lazy(
    rf"\++ (?!ERROR)|\$ |> \S+@|##\[(?!error)|\[command\]|\[Pipeline\] |{_FRAME}"
    r"|\s*(?:,-|╭─)\[|\s*\d* +[|│] (?!ERROR)|\s*\[C\]: in "
    r"|.*ERROR: (?:-{10}|#\d+ \w+\(\) )"  # PETSc's rules and frames
    # PowerShell, around any error.
    r"|\s+\+ (?:\w+ +: |FullyQualified)|.*\bRemoteException$|\S+: \S+\.ps1:\d+$|Line \|$"
    r"|(?:\* )?checking |-- (?:Looking|Performing|Check)"
)
_DETAIL = lazy(
    rf"{_FRAME}|.*?(?:\^~*\s*$|\^\^|\.\w{{1,6}}:\d++(?![:\d]*+ ›)"
    r"|(?i:expected|assert|not equal)|\wError\b)"
)
_REASON = lazy(
    r"(?i:expect|assert|not equal|not satisfied|\bgot:)|\w(?:Error|Exception)\b"
    r"|^\s*[Ee]rror: (?!\|)"
)
_NO_FAILURES = lazy(
    r"(?i)^✖ \d+ problems? \(0 errors"
    r"|\b(?:0|no|without) (?:errors?|fail\w+|un\w+ed|(?:\w+ )?(?:issues|problems|leaks)"
    r"|vulnerabilities)\b(?: found)?|\b(?:errors?|fail\w*)(?: ?[:=] *| )0\b(?!\.\d)"
    r"|\berrors? ?[:=] *-?\d*\.\d[\de+-]*%?(?![\w.:])"  # a measurement
    r"|\b(?:exit|return)\w* (?:with )?(?:exit )?(?:(?:code|status)(?: was| is)?\W{1,3})?0\b"
)
# Alone, `cc1: ` or `python3: ` is a tool's name, and not a host's label.
_LABELS = lazy(rf"(?![a-z][\w.-]*: (?!\[|\(|{DATE})){STACK}")
# What a build tool or a logger puts before another tool's line.
_RELAYED = lazy(
    r"\[(?:info|INFO|[\d:.]{8,12})\] |[a-z][\w.-]{0,40} +\| (?=\S)"
    rf"|\[?(?:(?:{DATE}|\d{{4}}/\d\d/\d\d)[ T])?{TIME}[\d.,]{{0,10}}Z?\]? +"
    r"| +\[[a-z]{2,12}(?<!error)(?<!warn)\] "  # Ant's tasks
    r"| *\d{1,3}:\d\d\.\d\d "  # mach's minutes
    r"|DEBUG util\.py:\d+: +"  # mock logs all that it runs
)
_COMPLAINT = lazy(
    r"^\s*[\w./-]{2,80}: \S+ \S+ (?!.*\.{3}$)\S"
    r"|(?i:\b(?:not|no|never|only|need(?:s|ed)?|already)\b)"
)
_LOOK_AROUND = lazy(r"\(\?<?[=!](?:\\.|[^\\()]|\((?:\\.|[^\\()])*\))*\)")
_BOUNDS = lazy(r"\{\d+(?:,\d*)?\}")
_NUMBERS = lazy(r"\d+")
# After one of these comes a test's name, which may say anything.
_TEST_MARK = lazy(r"\s*(?:not ok \d+|[✗✘✕]|\d{1,3}\)) \S")
_BUILD_MARK = lazy(r"\W+Build failed")


@lru_cache(maxsize=16384)  # a live log is concluded again after each append
def read(text: str) -> Reading | None:
    """The evidence in a line, cut to `MAX_READ`, or None if it has none."""
    text = unrelayed(text)
    if (not is_output(text) and not text.startswith("+ exit ")) or _SUCCESS.match(text):
        return None
    if _TEST_MARK.match(text) and not _BUILD_MARK.match(text):
        return Reading(FAILED_TEST)
    text = _NO_FAILURES.sub("", text).rstrip()
    if not may_claim(text):
        return None
    claim = next((claim for claim in CLAIMS if _makes(claim, text)), None)
    if claim is None:
        return None
    doubts = () if claim.kind == kinds.WARNING or claim is TALLY else DOUBTS
    return Reading(claim, tuple(doubt for doubt in doubts if doubt.pattern.search(text)))


def may_claim(text: str) -> bool:
    """Most lines claim nothing, and one pass of RE2 shows that. Its classes know only ASCII."""
    return not text.isascii() or _any_claim()(text.encode()) is not None


@cache
def _any_claim() -> Callable[[bytes], object]:
    """It matches more than the claims do: it has no look-arounds, and no bounds on repeats."""
    import re2

    source = "|".join(f"(?:{claim.source})" for claim in CLAIMS)
    source = _BOUNDS.sub("*", _LOOK_AROUND.sub("", source))
    search: Callable[[bytes], object] = re2.compile(source.encode()).search
    return search


def _makes(claim: Claim, text: str) -> bool:
    match = claim.pattern.search(text)
    if match is None or claim not in (GIVING_UP, TALLY):
        return match is not None
    # `Build failed: the key has expired` does more than pass a failure on.
    _, colon, last_clause = text[match.end() :].rpartition(": ")
    return not (colon and says_why(last_clause) and not claim.pattern.search(last_clause))


def unlabelled(text: str) -> str:
    labels = _LABELS.match(text)
    return text[labels.end() :] if labels else text


def unrelayed(text: str) -> str:
    relayed = _RELAYED.match(text)
    return text[relayed.end() :] if relayed else text


def unnumbered(text: str) -> str:
    return _NUMBERS.sub("", text)


def is_output(text: str) -> bool:
    return any(map(str.isalnum, text)) and not _SILENT.match(text)


def is_frame(text: str) -> bool:
    return bool(_ANY_FRAME.match(text))


def is_aside(text: str) -> bool:
    return bool(ADVICE.pattern.search(text) or REMARK.pattern.search(text))


def is_complaint(text: str) -> bool:
    """Whether a line that makes no claim could yet be an error: `gen: the table is empty`."""
    text = unrelayed(text)
    harmless = _SUCCESS.match(text) or is_aside(text)
    return is_output(text) and not harmless and bool(_COMPLAINT.search(text))


def is_detail(text: str, of: Claim) -> bool:
    """Whether a line backs up a claim with a frame, a caret or an expectation.

    One that makes a stronger claim of its own does not.
    """
    if _SUCCESS.match(text) or not _DETAIL.match(text):
        return False
    reading = read(text)
    if reading is None:
        return True
    return (
        reading.claim.kind not in (kinds.TEST_FAILURE, kinds.WARNING)
        and reading.points <= of.points
    )


def is_reason(text: str) -> bool:
    """Whether a line under a failed test's name says why it failed."""
    return is_output(text) and bool(_REASON.search(text))


def ends_a_test(text: str) -> bool:
    """Whether a line is another test's result, or a summary."""
    reading = read(text)
    if reading is None:
        return bool(_SUCCESS.match(text))
    return reading.claim is TALLY or reading.claim.kind == kinds.TEST_FAILURE
