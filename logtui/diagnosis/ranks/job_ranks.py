"""Which ranks one attempt had, and which of them spoke, exited or were stopped."""

from collections import defaultdict

from logtui.diagnosis.ranks.events import Clue
from logtui.diagnosis.ranks.roles import Finding
from logtui.diagnosis.ranks.wording import name_ranks, sentence, verb
from logtui.model import kinds
from logtui.model.arrays import among, distinct
from logtui.model.speakers import NO_RANK
from logtui.model.tree import ROOT, Tree
from logtui.parsers.errors.signatures.signature import Part
from logtui.parsers.text.prefixes import MAX_RANK

# A test's ranks are looked for this many lines around its first error.
NEARBY = 500


class JobRanks:
    """What is known of the ranks of one attempt at a step or test, or at the whole job (ROOT)."""

    def __init__(self, tree: Tree, clues: list[Clue], stage: int) -> None:
        self.tree, self.clues, self.stage = tree, clues, stage
        self.errors = [c for c in clues if not c.launcher and c.part in (Part.CAUSE, Part.SYMPTOM)]
        self.loud = {clue.rank for clue in self.errors}  # with NO_RANK if some speaker is unknown
        # Those that the launcher had to stop were alive until then.
        self.stopped = {
            rank for clue in clues if clue.kind == kinds.TERMINATED for rank in clue.ranks
        }
        self.exits = [clue for clue in clues if clue.kind in kinds.EXITS]

    def everyone(self) -> set[int]:
        seen = self._speaking().union(*(clue.ranks for clue in self.clues)) - {NO_RANK}
        # Ranks count from 0, but one node's log starts at its own first rank.
        first = min(seen, default=0)
        first = first if first > 1 else 0
        stop = max(seen, default=NO_RANK) + 1
        if sum(clue.stated == kinds.FIRST_EXIT for clue in self.clues) == 1:
            # torchrun gives the pid of each worker that it stops, if not its rank.
            workers = {clue.pid for clue in self.clues if clue.launcher} - {None}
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
            near = slice(max(self.clues[0].line - NEARBY, 0), self.clues[0].line + NEARBY)
            owners = tree.owners.array[near]
            own = [g for g in distinct(owners) if self.stage in tree.path(g)]
            present = speakers.of_line.array[near][among(owners, own)]
        return {speakers.rank(speaker) for speaker in distinct(present)}

    def left_silently(self) -> list[Clue]:
        """The exits of ranks that printed no error."""
        return [clue for clue in self.exits if clue.ranks and self.loud.isdisjoint(clue.ranks)]

    def symptoms(self, but: Finding | None = None) -> str:
        """What the ranks that only suffered said: `ranks 0 and 1 timed out`."""
        by_verb: defaultdict[str, set[int]] = defaultdict(set)
        told = {NO_RANK, *(but.ranks if but else ())}
        for clue in sorted(self.errors, key=lambda clue: -clue.weight):
            if clue.part is Part.SYMPTOM and clue.rank not in told:
                told.add(clue.rank)
                by_verb[verb(clue.kind, "reported errors that follow from it")].add(clue.rank)
        return sentence(*(f"{name_ranks(ranks)} {did}" for did, ranks in by_verb.items()))

    def misblamed(self, culprits: tuple[int, ...]) -> str:
        first = [clue.named for clue in self.clues if clue.stated == kinds.FIRST_EXIT]
        if culprits and len(first) == 1 and first[0] and first[0][0] not in culprits:
            return f"torchrun blames {name_ranks(first[0])}, which it only noticed first"
        return ""
