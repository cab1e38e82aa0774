"""A failure: one line that says why a test or the job failed."""

from enum import StrEnum
from typing import NamedTuple

from logtui.model import weights

# Failures are listed one to a row, and a single line of a log can be megabytes long.
MAX_MESSAGE = 500


class Role(StrEnum):
    CAUSE = "cause"
    SYMPTOM = "symptom"  # follows from another failure: a closed connection, a timeout
    WRAPPER = "wrapper"  # only passes a failure on: "exit code 1", `make: ***`

    @property
    def order(self) -> int:
        """Failures are listed by role, as the roles are here."""
        return _ROLES.index(self)


_ROLES = list(Role)


class Origin(StrEnum):
    """Who printed an exception's traceback."""

    INTERPRETER = "interpreter"  # nothing caught it, and the process ended
    PROGRAM = "program"  # it was caught and logged, or its head is lost
    BYSTANDER = "bystander"  # a thread or a finalizer, which the process outlives


class Inner(NamedTuple):
    """An exception that was printed before the one that it led to."""

    line: int
    message: str
    direct: bool  # the next was raised `from` it, and not merely while it was being handled


class Table(NamedTuple):
    """Facts side by side, such as the fingerprints of a collective mismatch."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]  # each starts with its field's name
    marked: tuple[int, ...] = ()  # indexes of the rows that differ


class FailureLine(NamedTuple):
    """Parsers report these as candidates; `diagnosis` decides which of them count."""

    line: int
    message: str
    kind: str  # lower-case words with hyphens: "assertion", "out-of-memory", "exit-code"
    role: Role = Role.CAUSE
    # Among failures of one role the heaviest comes first: see `weights`.
    weight: int = weights.UNCAUGHT
    # True: this alone proves a failure. False: it only explains one that something else proves.
    proof: bool = False
    group: int | None = None  # by default, whichever group owns `line` in the end
    ranks: tuple[int, ...] = ()  # those at fault, which may not be those that complain
    evidence: str = ""  # one sentence for the user on why this is, or is not, the cause
    copies: tuple[int, ...] = ()  # the lines where other ranks or processes say the same
    table: Table | None = None
    hint: str = ""  # one sentence on what to try next, where the kind of failure has a known one
    origin: Origin = Origin.PROGRAM
    chain: tuple[Inner, ...] = ()  # the innermost first
    job: int = 0  # an index into the outcome's jobs, if it has any
    hosts: tuple[str, ...] = ()  # those of the ranks or processes at fault
    guess: bool = False  # it is only the likeliest of several candidates
    transient: bool | None = None  # whether running it again unchanged may well pass
