"""Whether running a failed job again, unchanged, may well pass."""

from logtui.model import kinds
from logtui.model.failure import FailureLine
from logtui.parsers.text.patterns import lazy

# An unresolved name or a refused connection is as often a wrong address, so neither is here.
_MAY_PASS = lazy(
    r"(?i)temporar(?:y failure|ily unavailable)|\beai_again\b|\be(?:connreset|timedout)\b"
    r"|connection (?:reset by|timed out)|(?:tls handshake|i/o|gateway|read) time-?d? ?out"
    r"|service unavailable|bad gateway|too ?many ?requests|rate limit|network is unreachable"
    r"|(?:http|status|code|error)\W{1,3}(?:429|50[234])\b|socket hang up|early eof"
    r"|stream error: stream id"
)
_WILL_NOT = lazy(
    r"(?i)command not found|no module named|cannot find module|\b(?:syntax|indentation|name)error\b"
    r"|no such file or directory|\bfilenotfounderror\b|no rule to make target"
    r"|unrecognized (?:arguments|option)|conflicting dependencies|\beresolve\b"
)
_BY_KIND = {
    "lost-runner": True,
    kinds.COMPILE_ERROR: False,
    kinds.LINK_ERROR: False,
    kinds.VULNERABILITY: False,
}


def is_transient(failure: FailureLine) -> bool | None:
    """None where the failure does not tell."""
    if failure.kind in _BY_KIND:
        return _BY_KIND[failure.kind]
    if failure.message.startswith(("assert", "AssertionError", "expect(")):
        return None  # it quotes whatever the test compared
    if _MAY_PASS.search(failure.message):
        return True
    return False if _WILL_NOT.search(failure.message) else None
