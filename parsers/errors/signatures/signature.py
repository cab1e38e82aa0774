"""What a row of the tables in `faults`, `symptoms`, `launchers` and `schedulers` holds."""

import re
from enum import Enum, auto
from typing import NamedTuple

from logtui.model import kinds
from logtui.parsers.text.patterns import lazy


class Part(Enum):
    """The part that a line can play in a failure."""

    CAUSE = auto()
    EITHER = auto()  # the cause, unless there is a surer one
    STOP = auto()  # the job was ended from outside: the cause, unless it had already gone wrong
    SYMPTOM = auto()
    WRAPPER = auto()
    NOTE = auto()  # a fact that the judge needs, and that is never shown as a failure


class Signature(NamedTuple):
    markers: tuple[str, ...]  # every matching line holds one of these literals
    # Searched for near the marker. These groups are read: `rank` (one or a list: the ranks that the
    # line is about), `task` (Slurm's, which may be ranks), `pid`, `signal` and `code`.
    pattern: re.Pattern[str]
    kind: str
    part: Part
    weight: int
    sentence: str
    fatal: bool  # no process carries on after this


def row(
    markers: str | tuple[str, ...],
    pattern: str,
    kind: str,
    part: Part,
    weight: int,
    sentence: str = "",
    *,
    fatal: bool = False,
) -> Signature:
    """An empty pattern stands for the markers themselves."""
    literals = (markers,) if isinstance(markers, str) else markers
    source = pattern or "|".join(map(re.escape, literals))
    return Signature(literals, lazy(source), kind, part, weight, sentence, fatal)


def ended(markers: str | tuple[str, ...], pattern: str, kind: str = kinds.WORKER_EXIT) -> Signature:
    """A launcher's or a scheduler's word that something ended badly."""
    weight = 20 if kind in (kinds.LAUNCHER, kinds.JOB_STATE) else 24
    return row(markers, pattern, kind, Part.WRAPPER, weight, fatal=True)


def succeeded(markers: str | tuple[str, ...], pattern: str) -> Signature:
    return row(markers, pattern, kinds.SUCCEEDED, Part.NOTE, 0)


RANK = r"(?P<rank>\d{1,7})"
RANKS = r"(?P<rank>\d{1,7}(?:(?:-|, ?)\d{1,7})*+)"
PID = r"(?P<pid>\d{1,9})"
CODE = r"(?P<code>-?\d{1,3})\b"
SIGNAL = r"(?P<signal>\d{1,2}\b|SIG[A-Z]{2,6})"
# How shells and Slurm spell the signals that end a process.
SIGNAL_WORDS = {
    "Illegal instruction": 4,
    "Aborted": 6,
    "Bus error": 7,
    "Floating point exception": 8,
    "Killed": 9,
    "Segmentation fault": 11,
    "Terminated": 15,
}
SIGNAL_WORD = f"(?P<signal>{'|'.join(SIGNAL_WORDS)})"
