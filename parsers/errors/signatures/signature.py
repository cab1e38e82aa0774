"""What a row of the tables in `faults`, `symptoms`, `launchers` and `schedulers` holds."""

import re
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import cached_property, partial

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
    sample: str  # a line in the tool's format, which a test holds this row to
    markers: tuple[str, ...]  # every matching line holds one of these literals
    # Searched for near the marker; by default, the markers themselves. It may hold `FIELDS`.
    source: str = ""
    tier: Tier = Tier.USUAL
    evidence: str = ""  # what it means, for the user
    hint: str = ""  # what to try next
    transient: bool | None = None  # whether running the job again unchanged may well pass
    fatal: bool = False  # no process carries on after this
    launcher: bool = False  # a launcher or a scheduler says it of its workers
    outside: bool = False  # it is not about the process that printed it
    restarts: bool = False  # the job may be started again without being asked

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        source = self.source or "|".join(map(re.escape, self.markers))
        return lazy(re.sub("|".join(FIELDS), lambda field: FIELDS[field[0]], source))

    @property
    def is_of_the_job(self) -> bool:
        """Whether it speaks for a launcher or a scheduler, and not for one process."""
        return self.launcher or self.outside or self.part is Part.STOP


cause = partial(Signature, Part.CAUSE)
either = partial(Signature, Part.EITHER)
stop = partial(Signature, Part.STOP, fatal=True)
symptom = partial(Signature, Part.SYMPTOM)
wrapper = partial(Signature, Part.WRAPPER, tier=Tier.VAGUE)
note = partial(Signature, Part.NOTE)
# What a launcher or a scheduler says of how a worker, or the whole job, ended.
exited = partial(wrapper, kinds.WORKER_EXIT, fatal=True)
gave_up = partial(wrapper, kinds.LAUNCHER, tier=Tier.WEAK, fatal=True)
succeeded = partial(note, kinds.SUCCEEDED)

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
