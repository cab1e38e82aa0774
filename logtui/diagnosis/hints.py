"""What to try next, and whether a rerun may pass, for the failures of which that is known.

A signature has its own. A hint that could mislead, or that repeats the message, is left out.
"""

from typing import NamedTuple

from logtui.diagnosis.transient import is_transient
from logtui.model import kinds
from logtui.model.failure import FailureLine, Role
from logtui.parsers.errors.signatures.matching import read_message
from logtui.parsers.errors.signatures.signature import Part


class Advice(NamedTuple):
    hint: str
    transient: bool | None = None


# For messages that have no signature, by the words that they hold.
BY_WORDS = {
    ("] . unexpected pos ", "PytorchStreamWriter failed writing"): Advice(
        "Look for a full disk or an exhausted quota where the checkpoint is written."
    ),
    ("zip archive: failed finding central directory",): Advice(
        "The checkpoint is probably cut short: load an earlier one.", False
    ),
    ("no kernel image is available", "invalid device function"): Advice(
        "Use a build that was compiled for this GPU's architecture.", False
    ),
    (".so: undefined symbol: _Z",): Advice(
        "Rebuild that extension against the versions of the libraries that are installed.", False
    ),
    ("Resource not accessible by integration",): Advice(
        "Check the workflow's `permissions:`. A pull request from a fork gets a read-only token.",
        False,
    ),
    ("Too many open files",): Advice("Raise `ulimit -n`, or look for files that are never closed."),
}
HANG = Advice("Dump the suspect's stack while it hangs, with `py-spy dump`.")
_HANGS = (kinds.TIMEOUT, kinds.BARRIER, kinds.STALL, kinds.ABSENT)


def with_hint(failure: FailureLine) -> FailureLine:
    """With its `transient` too."""
    hint, transient = _advice(failure)
    if transient is None:
        transient = is_transient(failure)
    return failure._replace(hint=failure.hint or hint, transient=transient)


def _advice(failure: FailureLine) -> Advice:
    if failure.ranks and failure.kind in _HANGS:
        return HANG
    match = read_message(failure.message)
    # What only follows from another error needs no advice of its own.
    if failure.role is not Role.CAUSE and not (match and match.meaning.part is Part.SYMPTOM):
        return Advice("")
    for phrases, advice in BY_WORDS.items():
        if any(phrase in failure.message for phrase in phrases):
            return advice
    return Advice(match.meaning.hint, match.meaning.transient) if match else Advice("")
