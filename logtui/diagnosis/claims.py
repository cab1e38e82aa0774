"""The things that a line can say about a failure, whatever tool printed it, and their points.

The first row of `CLAIMS` that matches a line is its claim. `evidence` reads lines with them.
"""

import re
from typing import NamedTuple

from logtui.model import kinds
from logtui.parsers.text.patterns import lazy

# The points of a line that is an error by its form, and of one that only reads like an error.
PLAIN_ERROR, LIKELY_ERROR = 5.5, 4.5


class Claim(NamedTuple):
    points: float
    kind: str
    says: str  # completes "This line ..."
    source: str
    pattern: re.Pattern[str]


def _claim(points: float, kind: str, says: str, *patterns: str) -> Claim:
    source = "|".join(patterns)
    return Claim(points, kind, says, source, lazy(source))


# These two say that something failed, but not why. They are never a guess.
GIVING_UP = _claim(
    0,
    "error",
    "passes on a failure",
    r"(?i)make(?:\.exe)?(?:\[\d+\])?: \*\*\* (?:\[|waiting|deleting)",
    r"\b(?:sub)?commands? failed|non-?zero (?:exit|code|status|return)|bad exit status",
    r"\b(?:exit(?:ed|ing)?|return(?:ed)?)[ -](?:with[ -])?(?:error )?(?:code|status)"
    r"(?: was| is| of)?\W{0,4}\d|exiting with failure|hydra_full_error=1",
    r"exited[ -]with|\bbuild (?:failed|failure|stopped|did not)|aborting due to|could not compile",
    r"^scons: \*\*\* \[.*\] error|err_pnpm_recursive|lifecycle script .* failed|exited \([1-9]",
    r"recipe for target|building terminated because|too many retries",
    r"(?:retr|attempt|mirror).{0,40}giving up|^error: cannot build '/",
    r"errors occurred|compilation failed|execution halted|errored after|^\+ exit [1-9]",
    r"failed \d times|^failed in branch|^error: (?:test|build) failed",
    r"^npm (?:err!|error) +(?:code|errno|test failed|failed at|a complete|this is |\S+@\S+ \S+: `)",
    r"build finished with problems|^npm (?:err!|error)$",
    r"^\s*error code: \d+$",
    r"errored during|compilation aborted|failed with exit|aborted (?:due to|with)",
    r"error is not recoverable|^\s*(?:\w*error: )?(?:usage|synopsis):",
    r"did(?: not|n't) (?:run|exit|complete) successfully|failed to build\W*$",
    r"error msb(?:8066|3073|6006)|step for \S+ failed: \d",
    r"^rpm build errors|failed to run custom build",
    r"failed to push some refs|dependenc(?:y|ies) (?:of .{1,200} )?failed|-failed$",
    r"encountered error while|finished with status 'error'|^error: exception\(",
    r"^failed: (?:\[code=\d+\]|\S+ *$)",
    r"^[\W\d]*(?:\w+ ){0,2}(?:terminated with error|aborting)\W*$|returned [1-9]\d* exit",
)
TALLY = _claim(
    0,
    "error",
    "counts failures, or heads a list of them",
    r"(?i)(?<![\w.:-])(?<!line )(?<!test )(?<!port )(?<!#)(?![45]0\d (?:client|server|error\b))"
    r"[1-9]\d{0,5} (?!hunk)(?:\w+ )?"
    r"(?:errors?|failures?|failed|failing|problems?(?! \(\W)|violations?|offenses?|dead links?)\b"
    r"(?! to| in \S+:)",
    r"\b(?:failures|errors|failed):? (?![45]0\d$)[1-9]\d{0,5}(?:[,.]|$| \w+:)|\.{5} failure \[",
    r"^fail\t|^result: fail|^ran \d+ tests|^\W*fail:? +\d+$|some tests (?:failed|did not pass)",
    r"^(?!failure:)\W*(?:error\W+)?(?:fail(?:ed|ures?)?|errors?|failed (?:tests|examples))\W*$",
    r"tests? (?:run |suite )?(?:failed|unsuccessful)\W*$|there (?:are|were) (?:test fail|failing)",
    r"^failed! +- failed:|some errors were|failed with errors|\bexecution failure$",
    r"^> task \S+ failed|build error occurred|error during build|failed to compile\W*$",
)
FAILED_TEST = _claim(
    8,
    kinds.TEST_FAILURE,
    "names a failed test or check",
    r"^\W{0,8}(?:FAIL(?:ED)?:? +\S|not ok\b|ERROR in \(|Fail(?:ure|ed)(?: test\b| →))",
    r"\[ *FAIL(?:ED)? *\]|(?<! :)[ _]FAIL(?:ED|URE)?[ !*]*$|\.\.\. ?(?:FAIL|ERROR)|[ )] ERROR$",
    r"<<< ERROR|^\s*(?:[✗✘✕×✖●]|\[[-✖]\]) *(?!Console)[\w/]|^\s*\d{1,3}\) +\S|^\s+\d+\)$",
    r"\.{5}Failed$|\*failed\*$| \[E\]$|Test Failed at |: FAILED:$|\] \(X\) ",
    r"^Failure:$|^Test Case .* failed \(|^\s*(?:Failed|X) +\S+ \[[<\d]",
    r"^\W{0,8}(?:\d{1,3}\. )?(?:Failure|Error) \(|^\W{0,8}\d{1,3}\. (?:Failure|Error)",
)
# It has no pattern: any line makes this claim by its place.
LAST_WORDS = _claim(2.5, "error", "is the last thing printed before the failure", r"(?!)")

CLAIMS = (
    _claim(
        9, kinds.DISK_FULL, "reports a full disk", r"(?i)no space left on|disk quota exc|enospc\b"
    ),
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
        r"::sig(?:Fpe|Segv)::sigHandler",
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
        r"^\s*\d+(?::\d+ +(?:[Ee]rror|✖)| \| ERROR )|\w ?: (?:fatal )?error (?:[A-Z]+\d+ ?)?:",
        r"^ +(?:x \w.{12}|error [•-] )",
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
        r"\b(?:40[0134]|50[0234])\]?:? +(?:not found|forbidden|unauthorized|https?://)",
        r"\bhttp [45]\d\d\b",
        r"https?://.{0,200}(?:failed|status|error|code):? (?:40[0134]|50[0234])\b",
        r"(?:returned error|with status|status code) ?:? [45]\d\d\b",
    ),
    _claim(
        5.5,
        "error",
        "is labelled as an error",
        r"(?i:^\W{0,6}(?:[\w./()-]{1,60}:? ){0,3}(?:fatal|error)(?:\[\w+\])?(?::|!|\]| in | at ))",
        r"^(?:\w )?\W{0,6}(?:ERROR|FATAL|CRITICAL)\b(?![-_=])|^[\w.]{1,30}(?::\d+)?: \*\*\* ",
        r"^\W{0,6}(?:error|Error|E:) |^\W{0,3}ERR_\w+\W|^\[?!\]? \w",
        r"^[\w.-]+: (?:Error|ERROR) \w|^E\d{2,4}: |: (?:ERROR|FATAL|FAIL|[Ee]rror): +\w",
        r"^\* What went wrong:|^\s*\*\* \(\w+\) |^\W{0,4}(?:PHP )?(?:Fatal|Parse) error",
        r"^.{0,80}?(?:[-|] |\[)(?:ERROR|FATAL|CRITICAL) *(?:\]| [-|] )",
        r"\b(?:level|severity)\W{1,4}(?i:error|fatal)\b|\bFATAL (?:\w+ )?ERROR\b|\] FAIL(?:ED)?: ",
        r"^\[\d+\]\w+ ERROR: |(?i:hunks?) (?:#\d+ )?FAILED",
        r"(?i:following|runtime) error: |^.{0,40}?[❌⛔🛑💥🚨⨯✘]\W*\w",
        r"^npm error [A-Z`][a-z]+ .{0,200}(?:[.:]|not )",
        r"^An error (?:has )?occurred|^CONFLICT \(.{1,30}\): |^\s*! \[",
        r"^\s*Problem(?: \d+)?: (?:nothing|package|conflicting|cannot|problem)",
    ),
    _claim(
        5,
        kinds.DIAGNOSTIC,
        "reports a finding at a line and column",
        r"^\s*[\w./\\-]{1,200}\.\w{1,6}:\d+:\d+: \S|^\s*Line \d+:\d+: ",
    ),
    _claim(4.5, kinds.TIMEOUT, "reports a time-out", r"(?i)\btimed out\b|timeout .{0,24}exceeded"),
    _claim(
        4.5,
        "error",
        "says what could not be done",
        r"(?i)\b(?:can ?not|can't|could ?not|couldn't|unable to|failed to|not found|no such"
        r"|(?:does|did)(?: not|n't) (?:exist|match|meet)|invalid|illegal|unexpected"
        r"|unrecogni[sz]ed|undefined|unbound|undocumented|unresolved|no rule to|no module named"
        r"|unknown (?:option|command|argument|revision|flag|type)|mismatch|rejected|refused"
        r"|not (?:installed|available|supported|defined|allowed|permitted|satisf\w+|recogni[sz]ed"
        r"|staged|formatted|up.to.date|a valid|set|ready|met|authori[sz]ed|in \w+ format)"
        r"|is (?:out.of.date|outdated|below|unhealthy)|differs?|attempt to|unauthori[sz]ed"
        r"|no \w+ (?:\w+ )?found|expected|is missing|conflicts?|would (?:be )?reformat\w*|denied"
        r"|(?:is|are) required|must (?:be|have)|too (?:long|many|large)"
        r"|nothing (?:provides|to commit)|requires .{1,40} version|only supports"
        r"|style issues found"
        r"|no (?:match(?:ing)?|tests (?:ran|to run))|unsatisfiable|incompatible|unsupported"
        r"|(?:verification|authentication|validation|login|solving) failed|has expired|exceeded"
        r"|requires you|explicitly forbidden|needs? to be updated|not been met"
        r")\b(?![-/_]|: \d+$)",
    ),
    _claim(
        4.5,
        kinds.VULNERABILITY,
        "reports what an audit found",
        r"(?<![\w-])(?:CVE-\d{4}-\d+|GHSA(?:-\w{4}){3}|(?:RUSTSEC|PYSEC|GO)-\d{4}-\d+)\b",
        r"^>> Issue: |(?i:\bleaks found)",
    ),
    _claim(
        4,
        kinds.DIAGNOSTIC,
        "points at a place in a file",
        r"^\s*[\w./\\-]{1,200}\.\w{1,6}:\d+(?::\d+)?:? +\S|^\s*\d+:\d+\s+\S|\bline \d+, col",
        r"^(?:diff --git|Diff in) |^\w+: \S+\.\w{1,6}:\d+: | at \S+ line \d+\.$",
        r"^In \S+ line \d+:$|^--- (?:\S+\t|\S+\.\w{1,6}$)",
    ),
    _claim(
        3,
        "error",
        "speaks of a failure",
        r"(?i)(?<![\w/.=-])(?:errors?|err!|fail(?:s|ed|ure|ing)?|fatal|crashed|abort(?:ed|ing)"
        r"|broken|missing|violations?)(?![\w/=-]|\.\w)",
    ),
)

# What speaks against a claim.
REMARK = _claim(
    -3,
    "",
    "is a warning or a remark",
    r"(?i)^.{0,60}?\b(?:warn(?:ing)?\b(?!\] code style)"
    r"|(?:note|hint|notice)(?: \(\w+\))?:)",
    r"warning:|deprecat|^W:|^\W{0,3}⚠|cache (?:(?:is )?not found|miss)|\bno (?:\w+ )?cache found",
    r"^ +! \w|find image \S+ locally",
)
ADVICE = _claim(
    -2,
    "",
    "is advice",
    r"(?i)\b(?:please|if you|you can|for (?:more|details)|re-?run(?:ning)?|try again|to see"
    r"|can fix|see above|to troubleshoot|to debug)\b",
)
DOUBTS = (
    REMARK,
    _claim(-3, "", "is debug output", r"\b(?:DEBUG|TRACE)\b|^INFO +- |\[debug\]|^-- [A-Z]"),
    _claim(
        -2.5,
        "",
        "says that the tool carried on",
        r"(?i)\bretry|\bignor(?:ed|ing)\b|\bskipp(?:ed|ing)\b|falling back|\boptional\b",
        r"\bcontinuing\b|non-?(?:fatal|blocking|critical)",
    ),
    _claim(
        -3,
        "",
        "announces work, or a condition",
        r"^\W{0,6}[A-Z][a-z]+ing (?:[^:.]|\.\S)*\b(?:if|whether|unless|that|for any)\b[^:]*$",
    ),
    ADVICE,
)
