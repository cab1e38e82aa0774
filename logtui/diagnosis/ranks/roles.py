"""Settles which events are causes, gathers those that are alike, and picks the one that leads."""

from logtui.diagnosis.ranks.events import Event
from logtui.model import kinds
from logtui.model.slicing import paced
from logtui.model.speakers import NO_RANK, NOBODY
from logtui.parsers.errors.signatures.signature import Part, Tier
from logtui.parsers.text.likeness import message_shape

WAITS = frozenset({kinds.TIMEOUT, kinds.STORE_TIMEOUT, kinds.STUCK})
STOPPING = "the job was already being stopped"

# These explain a time-out, even where they are reported after it.
_BEHIND_A_WAIT = frozenset(
    {kinds.HARDWARE, kinds.DEVICE_ERROR, kinds.DEVICE_ASSERT, kinds.COLLECTIVE_MISMATCH}
    | {kinds.NETWORK_ERROR, kinds.COMMUNICATION_ERROR}
)
_POSSIBLE_CAUSES = (Part.CAUSE, Part.EITHER)


class Alike:
    """Events that say the same, and so are one failure. `head` says it best, and of those first."""

    def __init__(self, events: list[Event]) -> None:
        self.events = events
        self.head = min(events, key=lambda e: (e.launcher, -e.tier, -len(e.failure.chain), e.line))
        self.kind, self.part = self.head.kind, self.head.part
        self.ranks = sorted({rank for event in paced(events) for rank in event.ranks})

    def copies(self) -> tuple[int, ...]:
        """One line for each other process that says it."""
        lines = {_process(self.head): self.head.line}
        for event in paced(self.events):
            if event.launcher == self.head.launcher:
                lines.setdefault(_process(event), event.line)
        return tuple(lines.values())[1:]


def _process(event: Event) -> object:
    """Equal for two events of one process. A line that nobody signed counts as another's."""
    if event.launcher or event.signature.part is Part.STOP:
        return event.named or event.pid or event.kind
    if event.rank != NO_RANK:
        return (event.rank,)
    return event.speaker if event.speaker != NOBODY else event


def settle(events: list[Event]) -> None:
    """Leave each event a cause, a symptom, a wrapper or a note."""
    _excuse_clean_up(events)
    _settle_stops(events)
    _excuse_aborts(events)
    out_of_memory = any(event.kind == kinds.OOM_KILL for event in events)
    sure = any(event.part is Part.CAUSE for event in events)
    doubtful = [event for event in events if event.part is Part.EITHER]
    best = max(doubtful, key=lambda event: event.tier, default=None)
    if best and best.tier is Tier.WEAK:
        sure |= any(e.part is Part.SYMPTOM and e.tier > Tier.WEAK for e in events)
    for event in paced(doubtful):
        if out_of_memory and event.kind == kinds.KILLED:
            event.kind, event.part, event.tier = kinds.OOM_KILL, Part.CAUSE, Tier.WEAK
        elif not sure and best and event.kind == best.kind:
            event.part = Part.CAUSE
        else:
            event.demote(Part.SYMPTOM)


def _excuse_clean_up(events: list[Event]) -> None:
    """A launcher's SIGKILL for the workers that outlived its SIGTERM explains nothing."""
    forced = {event.pid for event in events if event.says(kinds.FORCED)}
    # Intel MPI has a box for every rank, and has killed those that outlived the first.
    boxes = {e for e in events if e.launcher and e.failure.message.startswith("=")}
    boxes = boxes if any(event.named and event.signal != 9 for event in boxes) else set()
    by_srun = False
    for event in paced(events):
        by_srun |= event.says(kinds.TEARDOWN) and "srun" in event.failure.message
        cleaned_up = event.pid in forced or event in boxes or (by_srun and event.tasks)
        if event.kind == kinds.KILLED and cleaned_up:
            event.kind = kinds.TERMINATED
            event.demote(Part.WRAPPER)


def _excuse_aborts(events: list[Event]) -> None:
    """A watchdog takes its process down, which can crash, throw or be killed on the way."""
    waited: set[int] = set()
    for event in paced(events):
        if event.kind in WAITS and event.fatal:
            waited.update((event.rank, NO_RANK))
        elif waited and event.part in _POSSIBLE_CAUSES and not event.signature.outside:
            unexplained = not event.known and "what():" in event.failure.message
            its_own = waited.issuperset(event.ranks) if event.ranks else unexplained
            if its_own and event.kind not in _BEHIND_A_WAIT:
                event.demote(Part.SYMPTOM, "the watchdog was already ending this process")


def _settle_stops(events: list[Event]) -> None:
    """A stop from outside is the cause of all that follows it, unless the job had gone wrong."""
    stops = [event for event in events if event.part is Part.STOP]
    if not stops:
        return
    before = events[: events.index(stops[0])]
    gone_wrong = any(e.part in _POSSIBLE_CAUSES or e.kind in WAITS for e in before)
    gone_wrong |= any(e.kind in (kinds.OOM_KILL, kinds.NODE_FAILURE) for e in events)
    # Slurm cancels the rest of a step when one task exits, or leaves it to hang until its limit.
    # But workers can exit on Ctrl+C or a signal before their launcher reports that.
    exited = any(event.kind in kinds.EXITS and event.fatal for event in before)
    exited &= stops[0].kind not in (kinds.INTERRUPTED, kinds.STOPPED)
    best = max(stops, key=lambda event: event.tier).kind
    for event in paced(events[len(before) :]):
        if event.part is not Part.STOP:
            if event.part in _POSSIBLE_CAUSES and not (gone_wrong or exited):
                event.demote(Part.SYMPTOM, STOPPING)
        elif gone_wrong:
            event.demote(Part.SYMPTOM, "the job had already gone wrong")
        elif exited:
            event.demote(Part.WRAPPER)
        elif event.kind != best:
            event.demote(Part.SYMPTOM)
        else:
            event.part = Part.CAUSE


def gather_alike(events: list[Event]) -> list[Alike]:
    """In the order of their first lines."""
    alike: dict[tuple[Part, str, str], list[Event]] = {}
    # A traceback that was cut off ends in the exception that another's begins with.
    outer = {
        message_shape(i.message): e.failure.message for e in paced(events) for i in e.failure.chain
    }
    for event in paced(events):
        if event.part is not Part.NOTE:
            words = "" if event.known else message_shape(event.failure.message)
            words = message_shape(outer[words]) if words in outer and event.ranks else words
            alike.setdefault((event.part, event.kind, words), []).append(event)
    return [Alike(same) for same in paced(alike.values())]


def leader(found: list[Alike]) -> Alike:
    """The earliest sure cause, or the last of any; else the most telling symptom or wrapper."""
    causes = [alike for alike in found if alike.part is Part.CAUSE]
    if any(alike.head.is_root for alike in causes):
        causes = [alike for alike in causes if alike.head.tier is not Tier.VAGUE]
    if causes:
        return next(filter(_is_sure, causes), causes[-1])
    return max(found, key=lambda a: (a.part is Part.SYMPTOM, a.head.tier, -a.head.line))


def _is_sure(alike: Alike) -> bool:
    """An exception that was caught and logged gives way to a later error that was not."""
    fatal = any(event.fatal for event in alike.events)
    return alike.kind != kinds.EXCEPTION or fatal or alike.head.uncaught
