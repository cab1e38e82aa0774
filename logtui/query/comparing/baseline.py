"""The earlier runs of `--against`, and the shapes of the last one's lines."""

from collections.abc import Iterable
from functools import cached_property

from logtui.loading.log import Log
from logtui.parsers.engine.matcher import Matcher
from logtui.parsers.text.likeness import shape
from logtui.parsers.text.patterns import lazy
from logtui.query.comparing.differences import Differences, compare
from logtui.query.comparing.history import History
from logtui.query.comparing.line_shapes import LineShapes
from logtui.query.filtering.line_masks import LineMask
from logtui.query.scanning import marked_lines

# Compiling a sieve for more kinds of line than this takes longer than it saves.
MAX_SIFTED_FOR = 300
_WORDS_IN_A_SIEVE = 3
_WORD = lazy(r"[A-Za-z]{2,40}")


class Baseline:
    def __init__(self, *logs: Log) -> None:
        self.logs = logs
        self.log = logs[-1]  # the one that lines, tests and steps are compared with
        self.same_tests = True  # False where a run was meant to leave tests out
        self.only_failed = False  # the new run is of the tests that failed in the last
        self.differences = Differences()  # the latest that have been worked out
        for log in logs:
            log.poll()
        self._shapes = LineShapes()
        self._seen = set(self._shapes.of(b"\n"))  # a blank line never counts as new
        self._pass = LineMask(self.log, self._learn)
        self._sifted = False  # in place of that pass

    @property
    def ready(self) -> bool:
        are_read = all(log.settled and not _arriving(log) for log in self.logs)
        return are_read and (self._sifted or self._pass.done)

    @property
    def has_work(self) -> bool:
        """False when ready, and also while waiting for a download."""
        if any(map(_arriving, self.logs)):
            return not all(log.folded for log in self.logs)
        return not self.ready

    @cached_property
    def history(self) -> History:
        return History(self.logs)

    def compare(self, new: Log) -> Differences:
        """This can take a while. The viewer runs it in slices, during which no round may run."""
        if self.differences.outcome is not new.outcome:
            self.differences = compare(self.log, new)
        return self.differences

    def poll(self) -> None:
        for log in self.logs:
            if log.folded and _arriving(log):
                log.poll()

    def step(self) -> None:
        unread = (log for log in self.logs if not (log.folded if _arriving(log) else log.settled))
        next(unread, self._pass).step()

    def load_for(self, new: Log) -> "Baseline":
        """For a report, which asks `new_lines` only about the lines of the new log's failures."""
        for log in self.logs:
            log.load()
        raws = {new.lines.raw(f.line) for f in new.outcome.failures} if new.outcome else set()
        sieves = {_sieve(raw, new.lines.clean(raw)) for raw in raws}
        self._sifted = all(sieves) and len(sieves) <= MAX_SIFTED_FOR
        if not self._sifted:
            self._pass.finish()
            return self
        sought, lines = set(self._shapes.of(b"\n".join([*raws, b""]))), self.log.lines
        for line, _ in marked_lines(lines, Matcher(sorted(sieves)), range(len(lines))):
            self._learn(lines.raw(line) + b"\n")
            if sought <= self._seen:
                break
        return self

    def new_lines(self, data: bytes) -> list[int]:
        """Which of these whole raw lines have a shape that the other log lacks."""
        new = set(shapes := self._shapes.of(data)) - self._seen
        return [index for index, found in enumerate(shapes) if found in new] if new else []

    def _learn(self, data: bytes) -> Iterable[int]:
        self._seen.update(self._shapes.of(data))
        return ()


def _arriving(log: Log) -> bool:
    return bool(log.inputs.busy or log.inputs.running)


def _sieve(raw: bytes, text: str) -> bytes:
    """A pattern that every raw line of this one's shape matches: its longest words, in order."""
    words = [word for found in _WORD.findall(shape(text)[:1000]) if (word := found.encode()) in raw]
    longest = sorted(sorted(range(len(words)), key=lambda n: -len(words[n]))[:_WORDS_IN_A_SIEVE])
    return rb"[^\n]*".join(words[index] for index in longest)
