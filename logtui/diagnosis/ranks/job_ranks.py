"""Which ranks one attempt had, and which of them spoke, exited or were stopped."""

from collections import defaultdict

from logtui.diagnosis.ranks.events import Event
from logtui.diagnosis.ranks.mismatch import MAX_READ
from logtui.diagnosis.ranks.roles import Alike
from logtui.diagnosis.ranks.wording import name_ranks, sentence, verb
from logtui.model import kinds
from logtui.model.arrays import among, distinct
from logtui.model.slicing import paced
from logtui.model.speakers import NO_RANK
from logtui.model.tree import ROOT, Tree
from logtui.parsers.errors.signatures.signature import Part
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import MAX_RANK

# A test's ranks are looked for this many lines around its first error.
NEARBY = 500

_WORK = lazy(r"ast enqueued NCCL work: (-?\d{1,18}), last completed NCCL work: (-?\d{1,18})")


class JobRanks:
    """What is known of the ranks of one attempt at a step or test, or at the whole job (ROOT)."""

    def __init__(self, tree: Tree, events: list[Event], stage: int) -> None:
        self.tree, self.events, self.stage = tree, events, stage
        self.errors = [e for e in events if not e.launcher and e.part in (Part.CAUSE, Part.SYMPTOM)]
        self.loud = {event.rank for event in self.errors}  # with NO_RANK if some speaker is unknown
        self.exits = [event for event in events if event.kind in kinds.EXITS]

    def everyone(self) -> set[int]:
        seen = self._speaking().union(*(event.ranks for event in self.events)) - {NO_RANK}
        # Ranks count from 0, but one node's log starts at its own first rank.
        first = min(seen, default=0)
        first = first if first > 1 else 0
        stop = max(seen, default=NO_RANK) + 1
        if sum(event.says(kinds.FIRST_EXIT) for event in self.events) == 1:
            # torchrun gives the pid of each worker that it stops, if not its rank.
            workers = {event.pid for event in self.events if event.launcher} - {None}
            stop = max(stop, first + len(workers))
        return set(range(first, min(stop, MAX_RANK + 1)))

    def _speaking(self) -> set[int]:
        tree, speakers = self.tree, self.tree.speakers
        if self.stage == ROOT:
            return set(speakers.ranks())
        start, stop = tree.first(self.stage), tree.stops.get(self.stage)
        if stop is not None:
            present = speakers.of_line.array[start:stop]
        else:
            # A test's lines are scattered among those of others.
            near = slice(max(self.events[0].line - NEARBY, 0), self.events[0].line + NEARBY)
            owners = tree.owners.array[near]
            own = [g for g in distinct(owners) if self.stage in tree.path(g)]
            present = speakers.of_line.array[near][among(owners, own)]
        return {speakers.rank(speaker) for speaker in distinct(present)}

    def left_silently(self) -> list[Event]:
        """The exits of ranks that printed no error."""
        return [event for event in self.exits if event.ranks and self.loud.isdisjoint(event.ranks)]

    def idle(self) -> set[int]:
        """The few ranks that, by their own watchdog, had finished all that they had begun."""
        busy = {event.rank for event in self.errors if event.kind == kinds.TIMEOUT}
        counts = (event for event in self.events if event.kind == kinds.WORK_COUNT)
        work = ((e.rank, _WORK.search(self.tree.lines.text(e.line), 0, MAX_READ)) for e in counts)
        idle = {rank for rank, found in work if found and found[1] == found[2]} - {NO_RANK, *busy}
        return idle if len(idle) <= len(self.everyone()) / 2 else set()

    def silent(self) -> set[int]:
        """The ranks that printed no error, where others did."""
        # Ray prints only one of the lines that many workers share.
        hidden = any("across cluster]" in event.failure.message for event in self.errors)
        return set() if hidden or self.loud <= {NO_RANK} else self.everyone() - self.loud

    def symptoms(self, but: Alike | None = None) -> str:
        """What the ranks that only suffered said: `ranks 0 and 1 timed out`."""
        by_verb: defaultdict[str, set[int]] = defaultdict(set)
        told = {NO_RANK, *(but.ranks if but else ())}
        for event in paced(sorted(self.errors, key=lambda event: -event.tier)):
            if event.part is Part.SYMPTOM and event.rank not in told:
                told.add(event.rank)
                by_verb[verb(event.kind, "reported errors that follow from it")].add(event.rank)
        return sentence(*(f"{name_ranks(ranks)} {did}" for did, ranks in by_verb.items()))

    def misblamed(self, culprits: tuple[int, ...]) -> str:
        first = [event.named for event in self.events if event.says(kinds.FIRST_EXIT)]
        if culprits and len(first) == 1 and first[0] and first[0][0] not in culprits:
            return f"torchrun blames {name_ranks(first[0])}, which it only noticed first"
        return ""
