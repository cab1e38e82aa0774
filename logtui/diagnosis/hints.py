"""What to try next, and whether a rerun may pass, for the failures of which that is known.

A signature has its own. A hint that could mislead, or that repeats the message, is left out.
"""

from logtui.model import kinds
from logtui.model.failure import FailureLine, Role
from logtui.parsers.errors.signatures.matching import read_message
from logtui.parsers.errors.signatures.signature import Part
from logtui.parsers.text.patterns import lazy

# For messages that have no signature: the words that they hold, the hint, and `transient`.
# fmt: off
BY_WORDS = (
    (("] . unexpected pos ", "PytorchStreamWriter failed writing"),
     "Look for a full disk or an exhausted quota where the checkpoint is written.", None),
    (("zip archive: failed finding central directory",),
     "The checkpoint is probably cut short: load an earlier one.", False),
    (("no kernel image is available", "invalid device function"),
     "Use a build that was compiled for this GPU's architecture.", False),
    ((".so: undefined symbol: _Z",),
     "Rebuild that extension against the versions of the libraries that are installed.", False),
    (("Resource not accessible by integration",),
     "Check the workflow's `permissions:`. A pull request from a fork gets a read-only token.",
     False),
    (("Too many open files",), "Raise `ulimit -n`, or look for files that are never closed.", None),
)
# fmt: on
_HANGS = (kinds.TIMEOUT, kinds.BARRIER, kinds.STALL, kinds.ABSENT)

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
_BY_KIND = {"lost-runner": True, kinds.VULNERABILITY: False} | dict.fromkeys(kinds.BUILD, False)


def with_hint(failure: FailureLine) -> FailureLine:
    """With its `transient` too."""
    hint, transient = _advice(failure)
    if transient is None:
        transient = _is_transient(failure)
    return failure._replace(hint=failure.hint or hint, transient=transient)


def _advice(failure: FailureLine) -> tuple[str, bool | None]:
    if failure.ranks and failure.kind in _HANGS:
        return "Dump the suspect's stack while it hangs, with `py-spy dump`.", None
    match = read_message(failure.message)
    # What only follows from another error needs no advice of its own.
    if failure.role is not Role.CAUSE and not (match and match.meaning.part is Part.SYMPTOM):
        return "", None
    for phrases, hint, transient in BY_WORDS:
        if any(phrase in failure.message for phrase in phrases):
            return hint, transient
    return (match.meaning.hint, match.meaning.transient) if match else ("", None)


def _is_transient(failure: FailureLine) -> bool | None:
    if failure.kind in _BY_KIND:
        return _BY_KIND[failure.kind]
    if failure.message.startswith(("assert", "AssertionError", "expect(")):
        return None  # it quotes whatever the test compared
    if _MAY_PASS.search(failure.message):
        return True
    return False if _WILL_NOT.search(failure.message) else None
