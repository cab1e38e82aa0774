"""What one line can say about a failure, whatever tool printed it.

A line has the first of `WORDINGS` that matches it, and every one of `DOUBTS` that does.
"""

import re
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from logtui.model import kinds
from logtui.parsers.errors.blocks.messages import says_why
from logtui.parsers.errors.frames import is_frame
from logtui.parsers.text.patterns import lazy, linear

# The start of a line says what it is; the rest may be a whole command line or document.
MAX_READ = 300


class Force(IntEnum):
    """How plainly a wording states an error of its own."""

    NONE = 0
    WEAK = 1
    LIKELY = 2
    PLAIN = 3


class Wording(NamedTuple):
    name: str  # completes "It ..."
    force: Force
    kind: str
    sample: str
    source: str
    pattern: re.Pattern[str]


def _row(name: str, force: Force, kind: str, sample: str, *patterns: str) -> Wording:
    source = "|".join(patterns)
    return Wording(name, force, kind, sample, source, lazy(source))


# fmt: off
# These say that something failed, and leave it to other lines to say why.
CHILD_FAILED = _row(
    "passes on a command's exit status", Force.NONE, kinds.GAVE_UP,
    "Command 'cp' returned non-zero exit status 1.",
    r"(?i)\b(?:sub)?commands? failed|non-?zero (?:exit|code|status|return)|bad exit status",
    r"\b(?:exit(?:ed|ing)?|return(?:ed)?)[ -]?(?:with[ -])?(?:error )?(?:code|status)"
    r"(?: was| is| of)?\W{0,4}[1-9]|exiting with failure|exited[ -]with|exited \([1-9]",
    r"^\+ exit [1-9]|failed with exit|returned [1-9]\d* exit|^\s*error code: \d+$",
    r"did(?: not|n't) (?:run|exit|complete) successfully|error msb(?:8066|3073|6006)",
    r"finished with status 'error'|step for \S+ failed: \d|^failed: (?:\[code=\d+\]|\S+ *$)",
    r"(?:exited|died|terminated) (?:unexpectedly|abruptly)|hook declined|CalledProcessError: ",
    r"^RuntimeError: \S+(?: \d+/\d+)? failed!",
)
RETRIES_FAILED = _row(
    "says that retries have run out", Force.NONE, kinds.GAVE_UP,
    "Upload failed after 3 attempts",
    r"(?i)too many (?:retries|attempts|failures)|\bRetryError\b|failed \d+ times",
    r"(?:retr|attempt|mirror).{0,40}giving up|no more (?:\w+ ){0,2}(?:retries|attempts|mirrors)",
    r"(?:retries|retry limit|attempts) (?:exhausted|reached)|final attempt failed",
    r"fail\w* after \d+ (?:attempts|retries|tries)",
)
BUILD_FAILED = _row(
    "says that a build gave up", Force.NONE, kinds.GAVE_UP,
    "make: *** [Makefile:8: cart.o] Error 1",
    r"(?i)make(?:\.exe)?(?:\[\d+\])?: \*\*\* (?:\[|waiting|deleting)|recipe for target",
    r"\bbuild (?:failed|failure|stopped|did not)|aborting due to|could not compile",
    r"^scons: \*\*\* \[.*\] error|err_pnpm_recursive|lifecycle script .* failed",
    r"building terminated because|^error: cannot build '/|not remade because of errors",
    r"errors occurred|compilation (?:failed|aborted)|execution halted|errored (?:after|during)",
    r"^failed in branch|^error: (?:test|build) failed|build finished with problems",
    r"^npm (?:err!|error)(?:$| +(?:code|errno|test failed|failed at|a complete|this is ))",
    r"^npm (?:err!|error) \S+@\S+ \S+: `|aborted (?:due to|with)|hydra_full_error=1",
    r"error is not recoverable|^\s*(?:\w*error: )?(?:usage|synopsis):|failed to build\W*$",
    r"^rpm build errors|failed to run custom build|failed to push some refs|-failed$",
    r"dependenc(?:y|ies) (?:of .{1,200} )?failed|encountered error while|^error: exception\(",
    r"^[\W\d]*(?:\w+ ){0,2}(?:terminated with error|aborting)\W*$|held broken packages",
    r"^error: failed (?:to build|building) (?:'|installable|wheel)|^rake aborted!",
    r"error while loading conftest",
)
POINTS_ELSEWHERE = _row(
    "points to other output for the reason", Force.NONE, kinds.GAVE_UP,
    "Compilation error. See the log for details",
    r"(?i)(?:error|fail).{0,200}\b(?:see|check) (?:\w+ ){0,3}(?:above|logs?)\b",
)
GIVING_UP = (CHILD_FAILED, RETRIES_FAILED, BUILD_FAILED, POINTS_ELSEWHERE)
TALLY = _row(
    "counts failures, or heads a list of them", Force.NONE, kinds.GAVE_UP,
    "4 examples, 1 failure",
    r"(?i)(?<![\w.:-])(?<!line )(?<!test )(?<!port )(?<!attempt )(?<!try )(?<!#)"
    r"(?![45]0\d (?:client|server|error\b))"
    r"[1-9]\d{0,5}'? (?!hunk)(?:\w+ )?"
    r"(?:errors?|failures?|failed|failing|problems?(?! \(\W)|violations?|offenses?|dead links?)\b"
    r"(?! to| in \S+:)",
    r"\b(?:failures|errors|failed):? (?![45]0\d$)[1-9]\d{0,5}(?:[,.]|$| \w+:)|\.{5} failure \[",
    r"^fail\t|^result: fail|^\W*fail:? +\d+$|some tests (?:failed|did not pass)",
    r"^(?!failure:)\W*(?:error\W+)?(?:fail(?:ed|ures?)?|errors?|failed (?:tests|examples))\W*$",
    r"tests? (?:run |suite )?(?:failed|unsuccessful)\W*$|there (?:are|were) (?:test fail|failing)",
    r"^failed! +- failed:|some errors were|failed with errors|\bexecution failure$",
    r"^> task \S+ failed|build error occurred|error during build|failed to compile\W*$",
)
FAILED_TEST = _row(
    "names a failed test or check", Force.PLAIN, kinds.TEST_FAILURE,
    "not ok 2 totals its lines",
    r"^\W{0,8}(?:FAIL(?:ED)?:? +\S|not ok\b|ERROR in \(|Fail(?:ure|ed)(?: test\b| →))",
    r"\[ *FAIL(?:ED)? *\]|(?<! :)[ _]FAIL(?:ED|URE)?[ !*]*$|\.\.\. ?(?:FAIL|ERROR)|[ )] ERROR$",
    r"<<< ERROR|^\s*(?:[✗✘✕×✖●]|\[[-✖]\]) *(?!Console)[\w/-]|^\s*\d{1,3}\) +\S|^\s+\d+\)$",
    r"\.{5}Failed$|\*failed\*$| \[E\]$|Test Failed at |: FAILED:$|\] \(X\) ",
    r"^Failure:$|^Test Case .* failed \(|^\s*(?:Failed|X) +\S+ \[[<\d]",
    r"^\W{0,8}(?:\d{1,3}\. )?(?:Failure|Error) \(|^\W{0,8}\d{1,3}\. (?:Failure|Error)",
)
WORDINGS = (
    _row(
        "reports a full disk", Force.PLAIN, kinds.DISK_FULL,
        "cp: error writing 'a': No space left on device",
        r"(?i)no space left on|disk quota exc|enospc\b",
    ),
    _row(
        "reports a lack of memory", Force.PLAIN, "out-of-memory",
        "ld: final link failed: memory exhausted",
        r"(?i:out of memory|cannot allocate memory|memory exhausted)|OOMKilled|Java heap space",
        r"(?<!/)\bOutOfMemory(?:Error|Exception)\b(?!\.\w)|(?:^|\d )\s?Killed(?:$|:|  | signal)",
    ),
    _row(
        "reports a crash", Force.PLAIN, "crash",
        "./ci: line 3: 4242 Segmentation fault ./shop",
        r"Segmentation fault|\(core dumped\)|^panic: |panicked at|\bSIG(?:SEGV|ABRT|BUS|ILL)\b",
        r"Sanitizer: |Assertion [`'].{1,200} failed|\d (?:Aborted|Bus error|Illegal instruction)\b",
        r"::sig(?:Fpe|Segv)::sigHandler",
    ),
    _row(
        "warns about a place in a file", Force.WEAK, kinds.WARNING,
        "cart.c:1:5: warning: unused variable 'n'",
        r"[:(]\d+\S{0,12} +(?i:warning)\b",
    ),
    *GIVING_UP,
    TALLY,
    FAILED_TEST,
    _row(
        "reports an error at a place in a file", Force.PLAIN, kinds.DIAGNOSTIC,
        "  9:7  error  'tax' is never used",
        r"\w[:(]\d+\S{0,12} +(?:- )?(?:(?i:(?:fatal )?error\b)|[A-Z]{1,3}\d{3,4}\b|[CEF]: |✖)",
        r"^\s*\d+(?::\d+ +(?:[Ee]rror|✖)| \| ERROR )|\w ?: (?:fatal )?error (?:[A-Z]+\d+ ?)?:",
        r"^ +(?:x \w.{12}|error [•-] )|^e: \S+:\d",
        r"(?:\b|[a-z])(?i:error)[]: ].{0,200}(?:\.\w{1,6}:\d|\bline \d)",
    ),
    _row(
        "states an exception", Force.PLAIN, kinds.EXCEPTION,
        "java.lang.IllegalStateException: no till",
        r"\w(?:Error|Exception)(?: \[\w+\])?(?:: |\) |\(['\"]|[:)]$)",
        r"(?:^\W*|: |thr[eo]w |raised )\w[\w.:]*(?:Error|Exception)$",
        r"^\s*(?:[A-Z]\w+ )?Exception\b|\b(?i:uncaught|unhandled) \w",
    ),
    _row(
        "reports a network failure", Force.PLAIN, kinds.NETWORK,
        "curl: (6) Could not resolve host: files.example.org",
        r"(?i)(?:could not|couldn't|unable to|failed to) (?:resolve host|connect|establish|fetch)",
        r"connection (?:refused|reset|timed out)|failure in name resolution|network is unreachable",
        r"\be(?:conn(?:reset|refused)|timedout|notfound|ai_again)\b|service unavailable",
        r"bad gateway|too many requests|rate limit exceeded|certificate verif",
        r"\b(?:40[0134]|50[0234])\]?:? +(?:not found|forbidden|unauthorized)|\bhttp [45]\d\d\b",
        r"https?://.{0,200}(?:failed|status|error|code):? (?:40[0134]|50[0234])\b",
        r"(?:returned error|with status|status code) ?:? [45]\d\d\b",
    ),
    _row(
        "is labelled as fatal", Force.PLAIN, "error",
        "fatal: reference is not a tree",
        r"(?i:^\W{0,6}(?:[\w./()-]{1,60}:? ){0,3}fatal(?::|!|\]))|\bFATAL (?:\w+ )?ERROR\b",
        r"^\W{0,4}(?:PHP )?(?:Fatal|Parse) error|^(?:\w )?\W{0,6}(?:FATAL|CRITICAL)\b(?![-_=])",
    ),
    _row(
        "is labelled as an error", Force.PLAIN, "error",
        "E: Unable to locate package libtax",
        r"(?i:^\W{0,6}(?:[\w./()-]{1,60}:? ){0,3}error(?:\[\w+\])?(?::|!|\]| in | at ))",
        r"^(?:\w )?\W{0,6}ERROR\b(?![-_=])|^[\w.]{1,30}(?::\d+)?: \*\*\* ",
        r"^\W{0,6}(?:error|Error|E:) |^\W{0,3}ERR_\w+\W|^\[?!\]? \w|^\s*\*\* \(\w+\) ",
        r"^[\w.-]+: (?:Error|ERROR) \w|^E\d{2,4}: |: (?:ERROR|FATAL|FAIL|[Ee]rror): +\w",
        r"^\* What went wrong:|^.{0,80}?(?:[-|] |\[)(?:ERROR|FATAL|CRITICAL) *(?:\]| [-|] )",
        r"\b(?:level|severity)\W{1,4}(?i:error|fatal)\b|\] FAIL(?:ED)?: ",
        r"^\[\d+\]\w+ ERROR: |(?i:hunks?) (?:#\d+ )?FAILED",
        r"(?i:following|runtime) error: |^.{0,40}?[❌⛔🛑💥🚨⨯✘]\W*\w",
        r"^npm (?:error|ERR!) [A-Z`]\w+ .{0,200}(?:[.:]|not |unable)",
        r"^An error (?:has )?occurred|^CONFLICT \(.{1,30}\): |^\s*! \[",
        r"^\s*Problem(?: \d+)?: (?:nothing|package|conflicting|cannot|problem)",
    ),
    _row(
        "reports a finding at a line and column", Force.LIKELY, kinds.DIAGNOSTIC,
        './a.go:5:2: "os" imported and not used',
        r"^\s*[\w./\\-]{1,200}\.\w{1,6}:\d+:\d+: \S|^\s*Line \d+:\d+: ",
    ),
    _row(
        "reports a time-out", Force.LIKELY, kinds.TIMEOUT,
        "waiting for the till timed out",
        r"(?i)\btimed out\b|timeout .{0,24}exceeded",
    ),
    _row(
        "says that something is missing", Force.LIKELY, "error",
        "deploy.sh: line 4: shopctl: command not found",
        r"(?i)\b(?:not found|no such|(?:does|did)(?: not|n't) exist|no rule to|no module named"
        r"|no \w+ (?:\w+ )?found|is missing|(?:is|are) required|nothing provides|no match(?:ing)?"
        r"|found no \w+"
        r"|not (?:installed|available|defined|set|recogni[sz]ed)|undefined|unbound|unresolved"
        r"|(?:can ?not|can't|could ?not|couldn't|unable to) (?:find|locate))\b(?![-/_]|: \d+$)",
    ),
    _row(
        "says what could not be done", Force.LIKELY, "error",
        "cannot open the till",
        r"(?i)\b(?:can ?not|can't|could ?not|couldn't|unable to|failed to|attempt to)\b(?![-/_])",
    ),
    _row(
        "says that something is wrong", Force.LIKELY, "error",
        "docs/api.md is out of date",
        r"(?i)\b(?:(?:does|did)(?: not|n't) (?:match|meet|equal)|invalid|illegal|unexpected"
        r"|unrecogni[sz]ed|undocumented|mismatch|rejected|refused|denied|unauthori[sz]ed"
        r"|unknown (?:option|command|argument|revision|flag|type)|disallowed|forbidden"
        r"|not (?:supported|allowed|permitted|satisf\w+|staged|formatted|up.to.date|a valid"
        r"|ready|met|been met|authori[sz]ed|in \w+ format)|unsatisfiable|incompatible"
        r"|is (?:out.of.date|outdated|below|unhealthy)|differs?|expected|conflicts?|unsupported"
        r"|would (?:be )?reformat\w*|must (?:be|have)|too (?:long|many|large)|nothing to commit"
        r"|requires .{1,40} version|requires you|only supports|style issues found|exceeded"
        r"|no tests (?:ran|to run)|has expired|needs? to be updated|unmet dependencies"
        r"|(?:verification|authentication|validation|login|solving) failed"
        r")\b(?![-/_]|: \d+$)",
    ),
    _row(
        "reports what an audit found", Force.LIKELY, kinds.VULNERABILITY,
        "pear 1.2 is affected by CVE-2026-1234",
        r"(?<![\w-])(?:CVE-\d{4}-\d+|GHSA(?:-\w{4}){3}|(?:RUSTSEC|PYSEC|GO)-\d{4}-\d+)\b",
        r"^>> Issue: |(?i:\bleaks found)",
    ),
    _row(
        "points at a place in a file", Force.WEAK, kinds.DIAGNOSTIC,
        "In ship.sh line 2:",
        r"^\s*[\w./\\-]{1,200}\.\w{1,6}:\d+(?::\d+)?:? +\S|^\s*\d+:\d+\s+\S|\bline \d+, col",
        r"^(?:diff --git|Diff in) |^\w+: \S+\.\w{1,6}:\d+: | at \S+ line \d+\.$",
        r"^In \S+ line \d+:$|^--- (?:\S+\t|\S+\.\w{1,6}$)",
    ),
    _row(
        "speaks of a failure", Force.WEAK, "error",
        "the upload has failed",
        r"(?i)(?<![\w/.=-])(?:errors?|err!|fail(?:s|ed|ure|ing)?|fatal|crashed|abort(?:ed|ing)"
        r"|broken|missing|violations?)(?![\w/=-]|\.\w)",
    ),
)
# What a line has that matches no row.
NEUTRAL = _row("has no words of failure", Force.NONE, "error", "the table has 3 columns", "(?!)")

REMARK = _row(
    "is a warning or a remark", Force.NONE, "",
    "npm WARN could not read the cache",
    r"(?i)^.{0,60}?\b(?:warn(?:ing)?\b(?!\] code style)|(?:note|hint|notice)(?: \(\w+\))?:)",
    r"warning:|deprecat|^W:|^\W{0,3}⚠|cache (?:(?:is )?not found|miss)|\bno (?:\w+ )?cache found",
    r"^ +! \w|find image \S+ locally",
)
ADVICE = _row(
    "is advice", Force.NONE, "",
    "Please report this error",
    r"(?i)\b(?:please|if you|you can|for (?:more|details)|re-?run(?:ning)?|try again|to see"
    r"|can fix|see above|to troubleshoot|to debug)\b|^\W*(?:ERROR\W+)?\[Help \d",
)
CARRIED_ON = _row(
    "says that the tool carried on", Force.NONE, "",
    "error: no cache, retrying",
    r"(?i)\bretry|\bignor(?:ed|ing)\b|\bskipp(?:ed|ing)\b|falling back|\boptional\b",
    r"\bcontinuing\b|non-?(?:fatal|blocking|critical)",
)
DOUBTS = (
    REMARK,
    ADVICE,
    CARRIED_ON,
    _row(
        "is logged as information", Force.NONE, "",
        "INFO could not find a cache",
        r"\b(?:DEBUG|TRACE)\b|^\W?INFO\b|\[debug\]|^-- [A-Z]|\blevel\W{1,4}(?:info|debug)",
    ),
    _row(
        "announces work, or a condition", Force.NONE, "",
        "Creating the volume if it does not exist",
        r"^\W{0,6}[A-Z][a-z]+ing (?:[^:.]|\.\S)*\b(?:if|whether|unless|that|for any)\b[^:]*$",
    ),
)
# fmt: on

_WENT_WELL = lazy(
    r"(?:\[\w+\])?\s*(?:[✓✔√]|ok\b|PASS(?:ED)?\b|--- PASS|=== (?:RUN|CONT|PAUSE|NAME)|\[\+\])"
    r"|.*(?:\.\.\. ?ok|(?<!(?i:not) )\b(?:PASSED|OK))$"
    r"|.*\.{3}(?:\(.{0,30}\))?(?:Passed|Skipped)$|\s*\[✓\]"
    r"|.*\.\.\. (?:expected failure|skipped)|\s*not ok .*# (?:TODO|SKIP)"
    r"|Test Case .* (?:started|passed)"
)
# An echoed command, a CI marker, quoted source, a configure script's probe.
_NO_MESSAGE = lazy(
    r"\++ (?!ERROR|exit )|\$ |> \S+@|##\[(?!error|warning)|\[command\]|\[Pipeline\] "
    r"|\s*(?:,-|╭─)\[|\s*\d* +[|│] (?!ERROR|Error)"
    r"|(?:\* )?checking |-- (?:Looking|Performing|Check)"
    r"|[^:]+\.py:\d+: \w+$"  # the last line of pytest's traceback
    r"|.*ERROR: (?:-{10}|#\d+ \w+\(\) )"  # PETSc's rules and frames
    r"|\s+\+ (?:\w+ +: |FullyQualified)|.*\bRemoteException$|\S+: \S+\.ps1:\d+$|Line \|$"
)
_LEVEL = lazy(r"^\W?(?:ERROR|[Ee]rror|WARN\w*+|INFO)\W? (?:<[^\s>]++> )?")
_NO_FAILURES = lazy(
    r"(?i)^✖ \d+ problems? \(0 errors|\berrors? +\| +0\b"
    r"|\b(?:0|no|without) (?:errors?|fail\w+|un\w+ed|(?:\w+ )?(?:issues|problems|leaks)"
    r"|vulnerabilities)\b(?: found)?|\b(?:errors?|fail\w*)(?: ?[:=] *| )0\b(?!\.\d)"
    r"|\berrors? ?[:=] *-?\d*\.\d[\de+-]*%?(?![\w.:])"  # a measurement
    r"|\b(?:exit|return)\w* (?:with )?(?:exit )?(?:(?:code|status)(?: was| is)?\W{1,3})?0\b"
)
# After one of these comes a test's name, which may say anything.
_TEST_MARK = lazy(r"\s*(?:not ok \d+|[✗✘✕]|\d{1,3}\)) (?!Build failed)\S")
_LOOK_AROUND = lazy(r"\(\?<?[=!](?:\\.|[^\\()]|\((?:\\.|[^\\()])*\))*\)")
_BOUNDS = lazy(r"\{\d+(?:,\d*)?\}")


@lru_cache(maxsize=16384)  # a live log is concluded again after each append
def wording_of(text: str) -> Wording:
    """`text` is a line without its prefixes, cut to `MAX_READ`."""
    if not (_TEST_MARK.match(text) or may_be_worded(text)) or not is_message(text):
        return NEUTRAL
    if _TEST_MARK.match(text):
        return FAILED_TEST
    text = _NO_FAILURES.sub("", text).rstrip()
    return next((row for row in WORDINGS if _has(row, text)), NEUTRAL)


def doubts_about(text: str) -> list[Wording]:
    return [doubt for doubt in DOUBTS if doubt.pattern.search(text)]


def is_message(text: str) -> bool:
    """Whether the line could be an error at all."""
    worded = any(map(str.isalnum, text))
    return worded and not (
        _NO_MESSAGE.match(text) or is_frame(_LEVEL.sub("", text)) or went_well(text)
    )


def went_well(text: str) -> bool:
    return bool(_WENT_WELL.match(text))


def passes_on(message: str) -> bool:
    """Whether it only reports on a child process or on earlier tries, which printed the reason."""
    message = message[: 2 * MAX_READ] + message[2 * MAX_READ :][-MAX_READ:]
    return any(_has(row, message) for row in GIVING_UP)


def may_be_worded(text: str) -> bool:
    """Most lines match no row, and one pass of RE2 shows that. Its classes know only ASCII."""
    return not text.isascii() or linear(_any_row())(text.encode()) is not None


@cache
def _any_row() -> str:
    """It matches more than the rows do: it has no look-arounds, and no bounds on repeats."""
    source = "|".join(f"(?:{row.source})" for row in WORDINGS)
    return _BOUNDS.sub("*", _LOOK_AROUND.sub("", source))


def _has(row: Wording, text: str) -> bool:
    match = row.pattern.search(text)
    if match is None or row.kind != kinds.GAVE_UP:
        return match is not None
    if row is POINTS_ELSEWHERE:
        return not says_why(text)
    # `Build failed: the key has expired` does more than pass a failure on.
    _, colon, last_clause = text[match.end() :].rpartition(": ")
    return not (colon and says_why(last_clause) and not row.pattern.search(last_clause))
