"""An event is a line that bears on how a job ended: an error, an exit, a signal or a launch."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from logtui.model import kinds
from logtui.model.failure import MAX_MESSAGE, FailureLine, Origin, Role
from logtui.model.slicing import paced, paced_sort
from logtui.model.speakers import NO_RANK
from logtui.model.tree import Tree
from logtui.parsers.errors.signatures.matching import SignatureMatch, read, read_message
from logtui.parsers.errors.signatures.signature import Part, Signature, Tier
from logtui.parsers.errors.traceback_reader import passes_on
from logtui.parsers.text.patterns import lazy

# An exception's message has a few lines.
_MESSAGE_LINES = 10
# C++ prints these around an exception that nothing caught.
_TERMINATING = ("what(): ", "terminate called", "thread terminated with exception")
_LOCAL_RANK = lazy(r"local_rank: (\d{1,5})")
_SPAWNERS = frozenset({kinds.LAUNCHER, kinds.RELAYED, kinds.FIRST_EXIT})


class Event:
    """`signature` is what the line says. The rest is revised in the light of other events."""

    def __init__(self, tree: Tree, failure: FailureLine) -> None:
        self.failure, self.line = failure, failure.line
        self.spotted = failure.kind == kinds.SPOTTED  # no parser but the spotter reported it
        is_cut = self.spotted and len(failure.message) == MAX_MESSAGE
        match = read(tree.lines.text(self.line)) if is_cut else read_message(failure.message)
        self.known = match is not None and match.signature.kind != kinds.EXCEPTION
        match = match or _unknown(failure.kind, failure.role)
        self.signature, meaning = match.signature, match.meaning
        self.kind, self.part, self.tier = meaning.kind, meaning.part, meaning.tier
        if self.spotted and failure.role is Role.WRAPPER and self.part is not Part.NOTE:
            self.part = Part.WRAPPER  # the user's configuration ignores the line
        self.evidence = meaning.evidence or failure.evidence
        # A cause that is known for what it is, such as a full device or a segfault.
        self.is_root = self.known and self.part is Part.CAUSE and self.tier >= Tier.USUAL
        self.fatal = self.signature.fatal or any(w in failure.message for w in _TERMINATING)
        self.launcher = self.signature.launcher
        self.speaker: int = tree.speakers.of_line.cells[failure.line]
        # The rank whose own words these are, and the ranks that they are about.
        self.rank = NO_RANK if self.signature.is_of_the_job else tree.speakers.rank(self.speaker)
        self.named = match.ranks or failure.ranks
        self.tasks, self.host = match.tasks, match.host
        self.pid, self.signal = match.pid, match.signal

    @property
    def ranks(self) -> tuple[int, ...]:
        return self.named or (() if self.rank == NO_RANK else (self.rank,))

    @property
    def uncaught(self) -> bool:
        return not self.spotted and self.failure.origin is Origin.INTERPRETER

    def says(self, *stated: str) -> bool:
        """Whether its signature is of one of these kinds, whatever signal it reports."""
        return self.signature.kind in stated

    def demote(self, part: Part, evidence: str = "") -> None:
        self.part, self.tier, self.evidence = part, Tier.WEAK, evidence


@cache
def _unknown(kind: str, role: Role) -> SignatureMatch:
    return SignatureMatch(Signature(Part[role.name], kind))


def gather(tree: Tree, failures: Iterable[FailureLine]) -> list[Event]:
    """One event for each line, in order."""
    by_line: dict[int, Event] = {}
    ordered = paced_sort(list(failures), lambda f: (f.line, f.kind == kinds.SPOTTED, -f.weight))
    for failure in paced(ordered):
        first = by_line.get(failure.line)
        if first is None:
            by_line[failure.line] = Event(tree, failure)
        elif failure.kind == kinds.SPOTTED and not first.known:
            # The spotter has read the whole line, but the other parser knows whose error it is.
            event = by_line[failure.line] = Event(tree, failure)
            event.failure, event.spotted = first.failure, False
    # An interrupt that the traceback parser passed over was ignored by Python too.
    events = [
        event
        for event in paced(by_line.values())
        if event.kind != kinds.SPOTTED
        and not (event.spotted and event.failure.message.startswith("KeyboardInterrupt"))
    ]
    _attribute_relayed(events)
    _confirm_passed_on(events)
    _unwrap(events)
    return events


def identify(tree: Tree, events: list[Event]) -> None:
    """Give ranks to the events of one attempt that name only a pid, a task or a local rank."""
    by_pid: dict[int | None, set[int]] = {}
    for event in paced(events):
        if event.pid is not None:
            by_pid.setdefault(event.pid, set()).update(event.named)
    # Where each task runs a launcher of its own, a task is a node.
    nodes = any(event.says(*_SPAWNERS) or (event.launcher and event.pid) for event in events)
    for event in paced(events):
        if event.tasks and not nodes:
            event.named = event.tasks
        elif not event.named and len(by_pid.get(event.pid, ())) == 1:
            event.named = tuple(by_pid[event.pid])
        elif event.says(kinds.FIRST_EXIT) and tree.speakers.ranks() == list(range(len(by_pid))):
            # This torchrun has a worker for every rank, so a local rank is the global one.
            event.named = tuple(map(int, _LOCAL_RANK.findall(event.failure.message)[:1]))


def _attribute_relayed(events: list[Event]) -> None:
    """A parent prints its child's traceback under a line that names the child."""
    child: tuple[int, ...] = ()
    for previous, event in paced(zip([None, *events], events, strict=False)):
        if event.says(kinds.RELAYED):
            child = previous.named if previous and event.part is Part.NOTE else event.named
        elif child and not event.launcher and not event.spotted:
            event.rank, event.fatal, child = child[0], True, ()


def _confirm_passed_on(events: list[Event]) -> None:
    """A worker catches and logs the exception that ends it, and a line below says that it has."""
    for previous, event in paced(pairwise(events)):
        if event.says(kinds.PASSED_ON) and event.spotted and not previous.spotted:
            previous.fatal |= event.line - previous.line <= _MESSAGE_LINES


def _unwrap(events: list[Event]) -> None:
    """`Caught KeyError in DataLoader worker` only introduces the worker's own traceback."""
    outer: dict[int, Event] = {}  # by speaker
    for event in paced(events):
        if event.spotted or event.launcher:
            continue
        if wrapper := outer.pop(event.speaker, None):
            event.failure = event.failure._replace(origin=wrapper.failure.origin)
            event.fatal |= wrapper.fatal
            event.rank = wrapper.rank if event.rank == NO_RANK else event.rank
            wrapper.demote(Part.WRAPPER)
        if passes_on(event.failure.message):
            outer[event.speaker] = event
