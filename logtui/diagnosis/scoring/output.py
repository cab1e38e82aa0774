"""The output that is searched for a reason, and the landmarks in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property

from logtui.diagnosis.places import Places
from logtui.diagnosis.progress import ends_happily, shows_progress
from logtui.model.arrays import slices
from logtui.model.slicing import paced
from logtui.model.status import Status
from logtui.parsers.errors.blocks import wordings
from logtui.parsers.errors.blocks.printed import Printed, read_printed
from logtui.parsers.errors.blocks.wordings import MAX_READ, NEUTRAL, TALLY, Force
from logtui.parsers.text.patterns import lazy

# Errors that a parser knows are found anywhere. Others are looked for in this many last lines,
# so that the cost does not grow with the log.
MAX_LINES = 5000
_MAX_BYTES = 8 * MAX_READ  # of a line, with its prefixes and colours

# The script's next command, or the footer of tests that all passed.
_MOVING_ON = lazy(
    r"\$ \S|\s*\d+ passing \(|OK \(\d+ tests|All tests (?:passed|successful)"
    r"|(?:\[\w+\] )?Tests run: \d+, Failures: 0, Errors: 0, Skipped: \d+$"
    r"|\d+ (?:examples|tests|specs|runs, \d+ assertions), 0 failures(?!, [1-9]\d* error)"
)
# A build or an installation comes out well.
_RECOVERY = lazy(
    r"Successfully (?:installed|built)|(?:\[INFO\] )?BUILD SUCCE|Build succeeded"
    r"|\s*+Finished .* target|added \d+ packages"
)
_FORGIVEN = lazy(r"(?i)\W*(?:ignoring|retrying|trying again)\b")


class Landmarks(list[int]):
    """Lines of one sort, in order."""

    def after(self, line: int) -> int:
        return len(self) - bisect_right(self, line)

    def before(self, line: int) -> int:
        return bisect_left(self, line)

    def between(self, start: int, stop: int) -> int:
        return max(self.before(stop) - bisect_right(self, start), 0)

    def next(self, line: int, otherwise: int) -> int:
        return self[-after] if (after := self.after(line)) else otherwise


def _landmarks(is_one: Callable[[Printed], object]) -> cached_property[Landmarks]:
    return cached_property(lambda out: Landmarks(p.line for p in paced(out.printed) if is_one(p)))


class Output:
    """What a step, a test or a source printed before `stop`, less its parts that came out well."""

    messages = _landmarks(lambda p: wordings.is_message(p.text[:MAX_READ]))
    giving_up = _landmarks(lambda p: p.wording is not NEUTRAL and wordings.passes_on(p.text))
    tallies = _landmarks(lambda p: p.wording is TALLY)
    _worded = _landmarks(lambda p: p.wording.force >= Force.LIKELY)
    retries = _landmarks(lambda p: _FORGIVEN.match(p.text))
    progress = _landmarks(lambda p: shows_progress(p.text[:MAX_READ]))
    closing_words = _landmarks(lambda p: ends_happily(p.text[:MAX_READ]))
    successes = _landmarks(lambda p: _RECOVERY.match(p.text))
    next_commands = _landmarks(lambda p: _MOVING_ON.match(p.text))

    def __init__(
        self,
        places: Places,
        group: int,
        stop: int | None = None,
        most: int = MAX_LINES,
        only: Callable[[int], bool] = lambda line: True,
        with_ignored: bool = False,
    ) -> None:
        tree = places.tree
        self.tree, self.places, self.group = tree, places, group
        self.stop = tree.stops.get(group, len(tree.lines)) if stop is None else stop
        self.start = max(tree.first(group), self.stop - most)
        own = (each for each in self._own_lines() if only(each[0]))
        if tree.ignores and not with_ignored:
            own = (each for each in own if not tree.is_ignored(each[0]))
        self.printed = read_printed(paced(own))

    @cached_property
    def endings(self) -> Landmarks:
        """Where a tool gives up or counts its failures."""
        return Landmarks(sorted({*self.giving_up, *self.tallies}))

    @cached_property
    def errors(self) -> Landmarks:
        return Landmarks(sorted({*self._worded, *self.endings}))

    @cached_property
    def last_pass(self) -> int:
        """The line at which the last test or part that passed begins, or -1."""
        tree, last = self.tree, -1
        for part in slices(tree.size):
            firsts = tree.firsts.array[part][tree.statuses.array[part] == int(Status.PASSED)]
            last = int(firsts[firsts < self.stop].max(initial=last))
        return last

    def _own_lines(self) -> Iterator[tuple[int, str]]:
        tree = self.tree
        owners = tree.owners.array[self.start : self.stop].tolist()
        wanted = {owner for owner in set(owners) if self.places.is_output_of(owner, self.group)}
        raws = tree.lines.all_unprefixed(self.start, self.stop)
        for line, (owner, raw) in enumerate(zip(owners, raws, strict=False), self.start):
            if owner in wanted:
                yield line, tree.lines.clean(raw[:_MAX_BYTES])
