"""What a row of the tables in `faults`, `symptoms`, `launchers` and `schedulers` holds."""

import re
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import cached_property, partial
from typing import Any

from logtui.model import kinds
from logtui.parsers.text.patterns import lazy


class Part(Enum):
    """The part that a line can play in a failure."""

    CAUSE = auto()
    EITHER = auto()  # the cause, unless there is a surer one
    STOP = auto()  # the job was ended from outside: the cause, unless it had already gone wrong
    SYMPTOM = auto()
    WRAPPER = auto()
    NOTE = auto()  # a fact about the job, such as its launch, that is never shown as a failure


class Tier(IntEnum):
    """How much a line tells. Among lines of one part, the highest is shown."""

    WEAK = 0  # it follows from nearly any other error
    VAGUE = 1  # something failed, and another line has to say why
    USUAL = 2
    PRECISE = 3  # the first-hand report, which other lines only repeat


@dataclass(frozen=True, eq=False)
class Signature:
    part: Part
    kind: str
    sample: str = ""  # a line in the tool's format, which a test holds this row to
    source: str = ""  # of its pattern. Every matching line holds a literal that is in backticks.
    tier: Tier = Tier.USUAL
    evidence: str = ""  # what it means, for the user
    hint: str = ""  # what to try next
    transient: bool | None = None  # whether running the job again unchanged may well pass
    fatal: bool = False  # no process carries on after this
    launcher: bool = False  # a launcher or a scheduler says it of its workers
    outside: bool = False  # it is not about the process that printed it
    restarts: bool = False  # the job may be started again without being asked

    @property
    def markers(self) -> list[str]:
        return self.source.split("`")[1::2]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        parts = lazy("|".join(["`([^`]+)`", *FIELDS]))
        return lazy(parts.sub(lambda p: FIELDS.get(p[0]) or re.escape(p[1]), self.source))

    @property
    def is_of_the_job(self) -> bool:
        """Whether it speaks for a launcher or a scheduler, and not for one process."""
        return self.launcher or self.outside or self.part is Part.STOP


def _row(part: Part, kind: str, sample: str, *forms: str, **facts: Any) -> Signature:
    """A form is a literal, or a pattern that has a literal in backticks and may hold `FIELDS`."""
    source = "|".join(form if "`" in form else f"`{form}`" for form in forms)
    return Signature(part, kind, sample, source, **facts)


cause = partial(_row, Part.CAUSE)
either = partial(_row, Part.EITHER)
stop = partial(_row, Part.STOP, fatal=True)
symptom = partial(_row, Part.SYMPTOM)
wrapper = partial(_row, Part.WRAPPER, tier=Tier.VAGUE)
note = partial(_row, Part.NOTE)
exited = partial(wrapper, kinds.WORKER_EXIT, fatal=True)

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
# What a pattern can read from its line. Ranks and tasks are those that the line is about.
FIELDS = {
    "<rank>": r"(?P<rank>\d{1,7})",
    "<ranks>": r"(?P<rank>\d{1,7}(?:(?:-|, ?)\d{1,7})*+)",
    "<tasks>": r"(?P<task>[\d,-]++)",
    "<host>": r"(?P<host>[\w.-]{1,200}+)",
    "<pid>": r"(?P<pid>\d{1,9})",
    "<code>": r"(?P<code>-?\d{1,3})\b",
    "<signal>": r"(?P<signal>\d{1,2}\b|SIG[A-Z]{2,6})",
    "<signal word>": f"(?P<signal>{'|'.join(SIGNAL_WORDS)})",
}
