"""The output that is searched for a reason, and the landmarks in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property

from logtui.diagnosis import progress
from logtui.diagnosis.places import Places
from logtui.model.arrays import slices
from logtui.model.slicing import paced
from logtui.model.status import Status
from logtui.model.tree import Tree
from logtui.parsers.errors.blocks.printed import Printed, read_printed
from logtui.parsers.errors.blocks.wordings import (
    MAX_READ,
    NEUTRAL,
    TALLY,
    Force,
    is_message,
    passes_on,
)

# Errors that a parser knows are found anywhere. Others are looked for in this many last lines,
# so that the cost does not grow with the log.
MAX_LINES = 5000
_MAX_BYTES = 8 * MAX_READ  # of a line, with its prefixes and colours


class Landmarks:
    """Lines of one sort, in order."""

    def __init__(self, lines: list[int]) -> None:
        self.lines = lines

    def after(self, line: int) -> int:
        return len(self.lines) - bisect_right(self.lines, line)

    def before(self, line: int) -> int:
        return bisect_left(self.lines, line)

    def between(self, start: int, stop: int) -> int:
        return max(self.before(stop) - bisect_right(self.lines, start), 0)

    def next(self, line: int, otherwise: int) -> int:
        index = bisect_right(self.lines, line)
        return self.lines[index] if index < len(self.lines) else otherwise


class Output:
    """What a step, a test or a source printed before `stop`, less its parts that came out well."""

    def __init__(
        self,
        tree: Tree,
        places: Places,
        group: int,
        stop: int,
        most: int = MAX_LINES,
        only: Callable[[int], bool] = lambda line: True,
        with_ignored: bool = False,
    ) -> None:
        self.tree, self.places, self.group, self.stop = tree, places, group, stop
        self.start = max(tree.first(group), stop - most)
        self.is_cut = self.start > tree.first(group)
        own = (each for each in self._own_lines() if only(each[0]))
        if tree.ignores and not with_ignored:
            own = (each for each in own if not tree.is_ignored(each[0]))
        self.printed = read_printed(paced(own))

    @cached_property
    def messages(self) -> Landmarks:
        return self._landmarks(lambda p: is_message(p.text[:MAX_READ]))

    @cached_property
    def giving_up(self) -> Landmarks:
        return self._landmarks(lambda p: p.wording is not NEUTRAL and passes_on(p.text))

    @cached_property
    def tallies(self) -> Landmarks:
        return self._landmarks(lambda p: p.wording is TALLY)

    @cached_property
    def endings(self) -> Landmarks:
        """Where a tool gives up or counts its failures."""
        return Landmarks(sorted({*self.giving_up.lines, *self.tallies.lines}))

    @cached_property
    def errors(self) -> Landmarks:
        """With the endings."""
        worded = self._landmarks(lambda p: p.wording.force >= Force.LIKELY)
        return Landmarks(sorted({*worded.lines, *self.endings.lines}))

    @cached_property
    def retries(self) -> Landmarks:
        return self._landmarks(lambda p: progress.forgives(p.text))

    @cached_property
    def progress(self) -> Landmarks:
        return self._landmarks(lambda p: progress.shows_progress(p.text[:MAX_READ].lower()))

    @cached_property
    def closing_words(self) -> Landmarks:
        return self._landmarks(lambda p: progress.ends_happily(p.text[:MAX_READ].strip().lower()))

    @cached_property
    def successes(self) -> Landmarks:
        """Where a build or an installation comes out well."""
        return self._landmarks(lambda p: progress.recovers(p.text))

    @cached_property
    def next_commands(self) -> Landmarks:
        return self._landmarks(lambda p: progress.moves_on(p.text))

    @cached_property
    def last_pass(self) -> int:
        """The line at which the last test or part that passed begins, or -1."""
        tree, last = self.tree, -1
        for part in slices(tree.size):
            firsts = tree.firsts.array[part][tree.statuses.array[part] == int(Status.PASSED)]
            last = int(firsts[firsts < self.stop].max(initial=last))
        return last

    def _landmarks(self, is_one: Callable[[Printed], bool]) -> Landmarks:
        return Landmarks([each.line for each in paced(self.printed) if is_one(each)])

    def _own_lines(self) -> Iterator[tuple[int, str]]:
        tree = self.tree
        owners = tree.owners.array[self.start : self.stop].tolist()
        wanted = {owner for owner in set(owners) if self.places.is_output_of(owner, self.group)}
        raws = tree.lines.all_unprefixed(self.start, self.stop)
        for line, (owner, raw) in enumerate(zip(owners, raws, strict=False), self.start):
            if owner in wanted:
                yield line, tree.lines.clean(raw[:_MAX_BYTES])
