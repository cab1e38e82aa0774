"""A clue is a candidate failure together with what its signature and its speaker add to it."""

from collections.abc import Iterable
from itertools import pairwise

from logtui.model import kinds, weights
from logtui.model.failure import FailureLine, Role
from logtui.model.speakers import NO_RANK
from logtui.model.tree import Tree
from logtui.parsers.errors.signatures import launchers
from logtui.parsers.errors.signatures.matching import read_message
from logtui.parsers.errors.signatures.signature import Part
from logtui.parsers.errors.traceback_reader import passes_on

# What each signal makes of a line that reports it: kind, part, weight, sentence.
DEATHS = {
    4: (
        "crash",
        Part.CAUSE,
        weights.CRASH,
        "SIGILL: the code was built for another CPU, or is corrupt",
    ),
    6: (
        kinds.ABORTED,
        Part.WRAPPER,
        weights.ABORT,
        "the reason for an abort is usually printed before it",
    ),
    7: ("crash", Part.CAUSE, weights.CRASH, "SIGBUS often means that /dev/shm is full"),
    8: ("crash", Part.CAUSE, weights.CRASH, "SIGFPE is usually an integer division by zero"),
    9: (kinds.KILLED, Part.EITHER, weights.KILL, "no reason was found, but memory often ran out"),
    11: ("segfault", Part.CAUSE, weights.CRASH, ""),
    15: (kinds.TERMINATED, Part.WRAPPER, weights.TERMINATION, ""),
}

# An exception's message has a few lines.
PASSED_ON_WITHIN = 10

_PARTS = {Role.CAUSE: Part.CAUSE, Role.SYMPTOM: Part.SYMPTOM, Role.WRAPPER: Part.WRAPPER}
_FROM_LAUNCHERS = frozenset(map(id, launchers.LAUNCHERS))
_IMPERSONAL = frozenset(
    {
        kinds.OOM_KILL,
        kinds.NODE_FAILURE,
        kinds.BARRIER,
        kinds.ABSENT,
        kinds.STALL,
        kinds.SIZE_MISMATCH,
    }
)
# C++ prints these around an exception that nothing caught.
_TERMINATING = ("what(): ", "terminate called", "thread terminated with exception")
_SPAWNERS = frozenset({kinds.LAUNCHER, kinds.RELAYED, kinds.FIRST_EXIT})


class Clue:
    __slots__ = (
        *("failure", "line", "kind", "stated", "part", "weight", "sentence", "fatal", "known"),
        *("launcher", "outside", "speaker", "rank", "named", "tasks", "pid", "signal"),
    )

    def __init__(self, tree: Tree, failure: FailureLine) -> None:
        self.failure, self.line = failure, failure.line
        self.speaker: int = tree.speakers.of_line.cells[failure.line]
        self.rank = tree.speakers.rank(self.speaker)  # of the process whose words these are
        self.named = failure.ranks  # the ranks that the line is about, if not its speaker
        self.kind, self.part, self.weight = failure.kind, _PARTS[failure.role], failure.weight
        self.stated = failure.kind  # the kind before a signal changed it
        self.sentence = failure.evidence
        self.fatal = self.launcher = False
        self.outside = False  # whoever printed it says nothing about itself
        self.tasks: tuple[int, ...] = ()
        self.pid: int | None = None
        self.signal: int | None = None

        reading = read_message(failure.message)
        self.known = reading is not None and reading.signature.kind != kinds.EXCEPTION
        if reading is not None:
            signature = reading.signature
            _, _, self.kind, self.part, self.weight, self.sentence, self.fatal = signature
            self.stated = signature.kind
            self.fatal |= any(words in failure.message for words in _TERMINATING)
            self.launcher = id(signature) in _FROM_LAUNCHERS
            self.named = reading.ranks or self.named
            self.tasks, self.pid, self.signal = reading.tasks, reading.pid, reading.signal
            if self.signal in DEATHS:
                self.kind, self.part, self.weight, self.sentence = DEATHS[self.signal]
            self.outside = self.part is Part.STOP or self.kind in _IMPERSONAL
            if self.launcher or self.outside:
                self.rank = NO_RANK

    @property
    def spotted(self) -> bool:
        """Whether only its signature made it a candidate."""
        return self.failure.kind == kinds.SPOTTED

    @property
    def ranks(self) -> tuple[int, ...]:
        """The ranks that it is about."""
        return self.named or (() if self.rank == NO_RANK else (self.rank,))

    def demote(self, part: Part, sentence: str = "") -> None:
        self.part, self.weight, self.sentence = part, min(self.weight, weights.DEMOTED), sentence


def gather(tree: Tree, failures: Iterable[FailureLine]) -> list[Clue]:
    """One clue for each line, in order. Another parser's candidate outlives a spotted twin."""
    by_line: dict[int, Clue] = {}
    for failure in sorted(failures, key=lambda f: (f.line, f.kind == kinds.SPOTTED, -f.weight)):
        twin = by_line.get(failure.line)
        if twin is None:
            by_line[failure.line] = Clue(tree, failure)
        elif failure.kind == kinds.SPOTTED and not twin.known:
            clue = by_line[failure.line] = Clue(tree, failure)
            clue.failure = twin.failure
    # An interrupt that the traceback parser passed over was ignored by Python too.
    clues = [
        clue
        for clue in by_line.values()
        if clue.kind != kinds.SPOTTED
        and not (clue.spotted and clue.failure.message.startswith("KeyboardInterrupt"))
    ]
    _attribute_relayed(clues)
    _confirm_passed_on(clues)
    _unwrap(clues)
    return clues


def identify(clues: list[Clue]) -> None:
    """Give ranks to the lines that name only a pid or a Slurm task. The clues are one attempt's."""
    by_pid: dict[int, set[int]] = {}
    for clue in clues:
        if clue.pid is not None and clue.named:
            by_pid.setdefault(clue.pid, set()).update(clue.named)
    # Where each task runs a launcher of its own, a task is a node.
    nodes = any(clue.stated in _SPAWNERS or (clue.launcher and clue.pid) for clue in clues)
    for clue in clues:
        if clue.tasks and not nodes:
            clue.named = clue.tasks
        elif not clue.named and clue.pid is not None and len(by_pid.get(clue.pid, ())) == 1:
            clue.named = tuple(by_pid[clue.pid])


def _attribute_relayed(clues: list[Clue]) -> None:
    """A parent prints its child's traceback under a line that names the child."""
    child: tuple[int, ...] = ()
    for previous, clue in zip([None, *clues], clues, strict=False):
        if clue.stated == kinds.RELAYED:
            child = previous.named if previous and clue.part is Part.NOTE else clue.named
        elif child and not clue.launcher and not clue.spotted:
            clue.rank, clue.fatal, child = child[0], True, ()


def _confirm_passed_on(clues: list[Clue]) -> None:
    """A worker catches and logs the exception that ends it, and a line below says that it has."""
    for previous, clue in pairwise(clues):
        if clue.stated == kinds.PASSED_ON and clue.spotted and not previous.spotted:
            previous.fatal |= clue.line - previous.line <= PASSED_ON_WITHIN


def _unwrap(clues: list[Clue]) -> None:
    """An exception that only introduces a worker's traceback is ended by the worker's."""
    outer: dict[int, Clue] = {}  # by speaker
    for clue in clues:
        if clue.spotted or clue.launcher:
            continue
        if wrapper := outer.pop(clue.speaker, None):
            clue.failure = clue.failure._replace(origin=wrapper.failure.origin)
            clue.fatal |= wrapper.fatal
            clue.rank = wrapper.rank if clue.rank == NO_RANK else clue.rank
            wrapper.part, wrapper.weight = Part.WRAPPER, weights.GAVE_UP
        if passes_on(clue.failure.message):
            outer[clue.speaker] = clue
