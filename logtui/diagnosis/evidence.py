"""What one line says for or against being the reason for a failure, whatever tool printed it.

A line scores the points of the first *claim* that it makes, plus those of every *doubt* about it.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from logtui.model import kinds
from logtui.parsers.text.patterns import lazy

# The start of a line says what it is; the rest may be a whole command line or document.
MAX_READ = 300


class Claim(NamedTuple):
    points: float
    kind: str
    says: str  # completes "This line ..."
    pattern: re.Pattern[str]


class Reading(NamedTuple):
    points: float
    claim: Claim


def _claim(points: float, kind: str, says: str, *patterns: str) -> Claim:
    return Claim(points, kind, says, lazy("|".join(patterns)))


# These two say that something failed, but not why. They are never a guess.
GIVING_UP = _claim(
    0,
    "error",
    "passes on a failure",
    r"(?i)make(?:\[\d+\])?: \*\*\* (?:\[|waiting)|recipe for target|\b(?:sub)?command failed",
    r"\bexit(?:ed)? (?:with )?(?:error )?(?:code|status)|non-?zero (?:exit|code|status)",
    r"exited with|\bbuild (?:failed|failure|stopped|did not)|aborting due to|could not compile",
    r"errors occurred|compilation failed|execution halted|errored after|^\+ exit [1-9]",
    r"failed \d times|^failed in branch|^error: (?:test|build) failed",
    r"^npm (?:err!|error) +(?:code|errno|test failed|failed at|a complete|this is |\S+@\S+ \S+: `)",
    r"^npm (?:err!|error)$|errored during|compilation aborted|failed with exit|aborted due to",
    r"error is not recoverable|^\s*(?:\w*error: )?(?:usage|synopsis):",
)
TALLY = _claim(
    0,
    "error",
    "counts failures, or heads a list of them",
    r"(?i)(?<![\w.:-])(?<!line )(?<!test )(?![45]0\d (?:client|server|error\b))"
    r"[1-9]\d{0,5} (?:\w+ )?"
    r"(?:errors?|failures?|failed|failing|problems?|violations?|offenses?|dead links?)\b"
    r"(?! to| in \S+:)",
    r"\b(?:failures|errors|failed):? (?![45]0\d$)[1-9]\d{0,5}(?:[,.]|$| \w+:)|\.{5} failure \[",
    r"^fail\t|^result: fail|^ran \d+ tests|^\W*fail:? +\d+$|some tests (?:failed|did not pass)",
    r"^(?!failure:)\W*(?:error\W+)?(?:fail(?:ed|ures?)?|errors?|failed (?:tests|examples))\W*$",
    r"tests? (?:run |suite )?(?:failed|unsuccessful)\W*$|there (?:are|were) (?:test fail|failing)",
    r"^> task \S+ failed",
)
FAILED_TEST = _claim(
    8,
    kinds.TEST_FAILURE,
    "names a failed test or check",
    r"^\W{0,8}(?:FAIL(?:ED)?:? +\S|not ok\b|ERROR in \(|Fail(?:ure|ed)(?: test\b| →))",
    r"\[ *FAIL(?:ED)? *\]|[ _]FAIL(?:ED|URE)?[ !*]*$|\.\.\. ?(?:FAIL|ERROR)|[ )] ERROR$",
    r"<<< ERROR|^\s*(?:[✗✘✕×✖❌●]|\[[-✖]\]) *(?!Console)[\w/]|^\s*\d{1,3}\)(?: +\S|$)",
    r"\.{5}Failed$|\*failed\*$| \[E\]$|Test Failed at |: FAILED:$|\] \(X\) ",
    r"^Failure:$|^Test Case .* failed \(|^\s*(?:Failed|X) +\S+ \[[<\d]",
    r"^\W{0,8}(?:\d{1,3}\. )?(?:Failure|Error) \(|^\W{0,8}\d{1,3}\. (?:Failure|Error)",
)

CLAIMS = (
    _claim(9, "disk-full", "reports a full disk", r"(?i)no space left on|disk quota exc|enospc\b"),
    _claim(
        9,
        "out-of-memory",
        "reports a lack of memory",
        r"(?i:out of memory|cannot allocate memory|memory exhausted)|OOMKilled",
        r"\bOutOfMemory(?:Error|Exception)\b(?!\.\w)|(?:^|\d )\s?Killed(?:$|:|  | signal)",
    ),
    _claim(
        7,
        "crash",
        "reports a crash",
        r"Segmentation fault|\(core dumped\)|^panic: |panicked at|\bSIG(?:SEGV|ABRT|BUS|ILL)\b",
        r"Sanitizer: |Assertion [`'].{1,200} failed|\d (?:Aborted|Bus error|Illegal instruction)\b",
    ),
    _claim(4, kinds.WARNING, "warns about a place in a file", r"[:(]\d+\S{0,12} +(?i:warning)\b"),
    GIVING_UP,
    TALLY,
    FAILED_TEST,
    _claim(
        7,
        kinds.DIAGNOSTIC,
        "reports an error at a place in a file",
        r"\w[:(]\d+\S{0,12} +(?:- )?(?:(?i:(?:fatal )?error\b)|[A-Z]{1,3}\d{3,4}\b|[CEF]: |✖)",
        r"^\s*\d+(?::\d+ +(?:error|✖)| \| ERROR )|\w ?: error [A-Z]+\d+:",
        r"(?:\b|[a-z])(?i:error)[]: ].{0,200}(?:\.\w{1,6}:\d|\bline \d)",
    ),
    _claim(
        6,
        kinds.EXCEPTION,
        "states an exception",
        r"\w(?:Error|Exception)(?: \[\w+\])?(?:: |\) |[:)]$)|^\s*(?:[A-Z]\w+ )?Exception\b",
        r"(?:^\W*|: |thr[eo]w |raised )\w[\w.:]*(?:Error|Exception)$",
        r"\b(?i:uncaught|unhandled) \w",
    ),
    _claim(
        5.5,
        "network",
        "reports a network failure",
        r"(?i)(?:could not|couldn't|unable to|failed to) (?:resolve host|connect|establish|fetch)",
        r"connection (?:refused|reset|timed out)|failure in name resolution|network is unreachable",
        r"\be(?:conn(?:reset|refused)|timedout|notfound|ai_again)\b|service unavailable",
        r"bad gateway|too many requests|rate limit exceeded|certificate verif",
        r"\b(?:40[0134]|50[0234])\]? +(?:not found|forbidden|unauthorized|https?://)",
        r"https?://.{0,200}(?:failed|status|error|code):? (?:40[0134]|50[0234])\b",
    ),
    _claim(
        5.5,
        "error",
        "is labelled as an error",
        r"(?i:^\W{0,6}(?:[\w./-]{1,60}:? ){0,2}(?:fatal|error)(?:\[\w+\])?(?::|!|\]| in | at ))",
        r"^\W{0,6}(?:ERROR|FATAL|error|Error|E:) |^ ?ERR_\w+ |^\[?!\]? \w|^E\d{2,4}: ",
        r"^[\w.-]+: (?:Error|ERROR) \w",
        r"^\* What went wrong:|^\s*\*\* \(\w+\) |^\W{0,4}(?:PHP )?(?:Fatal|Parse) error",
    ),
    _claim(4.5, kinds.TIMEOUT, "reports a time-out", r"(?i)\btimed out\b|timeout .{0,24}exceeded"),
    _claim(
        4.5,
        "error",
        "says what could not be done",
        r"(?i)\b(?:can ?not|can't|could ?not|couldn't|unable to|failed to|not found|no such"
        r"|(?:does|did)(?: not|n't) (?:exist|match)|invalid|illegal|unexpected|unrecogni[sz]ed"
        r"|undefined|unbound|undocumented|unresolved|no rule to|no module named|attempt to"
        r"|unknown (?:option|command|argument|revision|flag|type)|mismatch|rejected|refused"
        r"|not (?:installed|available|supported|defined|allowed|permitted|satisf\w+|recogni[sz]ed"
        r"|staged|formatted|up.to.date|a valid)|is (?:out.of.date|outdated|below)|differs?"
        r"|no \w+ (?:\w+ )?found|expected|is missing|conflicts?|would (?:be )?reformat\w*|denied"
        r"|(?:is|are) required|must (?:be|have)|too (?:long|many|large)|not met"
        r")\b(?![-/_])",
    ),
    _claim(
        4,
        kinds.DIAGNOSTIC,
        "points at a place in a file",
        r"^\s*[\w./\\-]{1,200}\.\w{1,6}:\d+(?::\d+)?:? +\S|^\s*\d+:\d+\s+\S|\bline \d+, col",
        r"^(?:diff --git|Diff in) |^\w+: \S+\.\w{1,6}:\d+: | at \S+ line \d+\.$",
        r"^In \S+ line \d+:$|^--- \S+\t",
    ),
    _claim(
        3,
        "error",
        "speaks of a failure",
        r"(?i)(?<![\w/.=-])(?:errors?|err!|fail(?:s|ed|ure|ing)?|fatal|crashed|abort(?:ed|ing)"
        r"|broken|missing|violations?)(?![\w/=-]|\.\w)",
    ),
)

_ADVICE = r"(?i)\b(?:please|if you|you can|for (?:more|details)|re-?run|try again|to see|can fix)\b"
DOUBTS = (
    # A warning or a remark.
    (-3, lazy(r"(?i)^.{0,60}?\b(?:warn(?:ing)?\b|note:|hint:|notice:)|warning:|deprecat|^W:")),
    (-3, lazy(r"\b(?:DEBUG|TRACE)\b|\[debug\]|^-- [A-Z]")),
    # The tool carried on.
    (-2.5, lazy(r"(?i)\bretry|\bignor(?:ed|ing)\b|\bskipp(?:ed|ing)\b|falling back|\boptional\b")),
    (-2, lazy(_ADVICE)),
)

_FRAME = r"\s*(?:at \S+(?: \S+)? ?\(|at /|from \S+:\d|File \"|(?:# )?\S+:\d+: ?in (?!.*': ))"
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
    r"|\s*\d* +\| (?!ERROR)|\s+\+ \w+ +: |\s*\[C\]: in "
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
_NO_FAILURES = lazy(r"(?i)\b(?:0|no) (?:errors?|fail\w+|un\w+ed)\b|\b(?:errors?|fail\w+)[:=] ?0\b")
# What a build tool or logger puts before another tool's line.
_RELAYED = lazy(
    r"#\d{1,4} [\d.]{1,9} |\[(?:info|INFO|[\d:.]{8,12})\] |[a-z][\w.-]{0,40} +\| (?=\S)"
    r"|\[?(?:[\d/-]{10}[ T])?\d\d:\d\d:\d\d[\d.,]{0,10}Z?\]? +"
    r"| +\[[a-z]{2,12}(?<!error)(?<!warn)\] |\[\d{1,2}\] (?=\D)"  # Ant's tasks, parallel scripts
)
# Runners list their skipped tests just as they list the failed ones.
_SKIPS_BEGIN = lazy(r"Pending:|There w\w+ \d+ (?:skipped|incomplete|risky)|\s*\d+\) Skipped:")
_SKIPS_END = lazy(r"Finished in |OK, but|\s*\d+\) (?:Failure|Error):|\d+ (?:runs|tests), ")
# After one of these comes a test's name, which may say anything.
_TEST_MARK = lazy(r"\s*(?:not ok \d+|[✗✘✕]|\d{1,3}\)) \S")


@lru_cache(maxsize=16384)  # a live log is concluded again after each append
def read(text: str) -> Reading | None:
    """The evidence in a line, cut to `MAX_READ`, or None if it has none."""
    text = unrelayed(text)
    if (not is_output(text) and not text.startswith("+ exit ")) or _SUCCESS.match(text):
        return None
    if _TEST_MARK.match(text):
        return Reading(FAILED_TEST.points, FAILED_TEST)
    text = _NO_FAILURES.sub("", text).rstrip()
    claim = next((claim for claim in CLAIMS if claim.pattern.search(text)), None)
    if claim is None:
        return None
    doubts = () if claim.kind == kinds.WARNING else DOUBTS
    return Reading(claim.points + sum(cost for cost, doubt in doubts if doubt.search(text)), claim)


def unrelayed(text: str) -> str:
    relayed = _RELAYED.match(text)
    return text[relayed.end() :] if relayed else text


def lists_skips(text: str, *, so_far: bool) -> bool:
    """Whether a line is in a list of skipped tests, given whether the one before it was."""
    if not so_far:
        return bool(_SKIPS_BEGIN.match(text))
    reading = read(text)
    return not _SKIPS_END.match(text) and not (reading and reading.claim in (TALLY, GIVING_UP))


def is_output(text: str) -> bool:
    return any(map(str.isalnum, text)) and not _SILENT.match(text)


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
