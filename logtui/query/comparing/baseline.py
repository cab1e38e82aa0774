"""The earlier runs of `--against`, and the shapes of the last one's lines."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from logtui.loading.log import Log
from logtui.parsers.engine.chunk import Chunk
from logtui.parsers.engine.matcher import Matcher
from logtui.parsers.text.patterns import lazy
from logtui.query.comparing.history import History
from logtui.query.comparing.line_shapes import shape, shapes_of
from logtui.query.filtering.line_masks import LineMask

# Compiling a sieve for more kinds of line than this takes longer than it saves.
MAX_SIFTED_FOR = 300
_WORDS_IN_A_SIEVE = 3
_WORD = lazy(r"[A-Za-z]{2,40}")


class Baseline:
    """Shapes are slow to work out, so lines that differ only in their digits share one."""

    def __init__(self, *logs: Log) -> None:
        self.logs = logs
        self.log = logs[-1]  # the one that lines, tests and steps are compared with
        self.same_tests = True  # False where a run was meant to leave tests out
        self.only_failed = False  # the new run is of the tests that failed in the last
        for log in logs:
            log.poll()
        self._shapes = set(shapes_of(b"\n"))  # a blank line never counts as new
        self._digitless = {hash(b"")}
        self._sought: set[int] = set()
        self._pass = LineMask(self.log, self._learn)

    @property
    def ready(self) -> bool:
        return all(log.settled and not _arriving(log) for log in self.logs) and self._pass.done

    @property
    def has_work(self) -> bool:
        """False when ready, and also while waiting for a download."""
        if any(map(_arriving, self.logs)):
            return not all(log.folded for log in self.logs)
        return not self.ready

    @cached_property
    def history(self) -> History:
        return History(self.logs)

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
        self._sought = set(shapes_of(b"".join(raw + b"\n" for raw in raws)))
        sieves = {_sieve(raw, new.lines.clean(raw)) for raw in raws}
        if all(sieves) and len(sieves) <= MAX_SIFTED_FOR:
            matcher = Matcher(sorted(sieves))
            self._pass = LineMask(self.log, lambda data: self._learn_sifted(matcher, data))
        self._pass.finish()
        return self

    def new_lines(self, data: bytes) -> list[int]:
        """Which of these whole raw lines have a shape that the other log lacks."""
        keys, unseen = self._unseen(data)
        shapes = zip(unseen, _shapes(unseen.values()), strict=True)
        new = {key for key, found in shapes if found not in self._shapes}
        return [index for index, key in enumerate(keys) if key in new] if new else []

    def _learn(self, data: bytes) -> Iterable[int]:
        _, unseen = self._unseen(data)
        self._digitless.update(unseen)
        self._shapes.update(_shapes(unseen.values()))
        return ()

    def _learn_sifted(self, sieve: Matcher, data: bytes) -> Iterable[int]:
        if not self._sought <= self._shapes and len(ends := sieve.find(data).ends):
            chunk = Chunk(data, 0)
            indexes = (np.searchsorted(chunk.starts, ends) - 1).tolist()
            self._learn(b"\n".join([*map(chunk.raw, dict.fromkeys(indexes)), b""]))
        return ()

    def _unseen(self, data: bytes) -> tuple[list[int], dict[int, bytes]]:
        """A hash of each line without its digits, and a line for each hash not yet learnt."""
        keys = list(map(hash, data.translate(None, b"0123456789").split(b"\n")[:-1]))
        if not (unseen := set(keys) - self._digitless):
            return keys, {}
        lines = dict(zip(keys, data.split(b"\n"), strict=False))
        return keys, {key: lines[key] for key in unseen}


def _arriving(log: Log) -> bool:
    return bool(log.inputs.busy or log.inputs.running)


def _shapes(raws: Iterable[bytes]) -> list[int]:
    data = b"\n".join([*raws, b""])
    return shapes_of(data) if data else []


def _sieve(raw: bytes, text: str) -> bytes:
    """A pattern that every raw line of this one's shape matches: its longest words, in order."""
    words = [word for found in _WORD.findall(shape(text)[:1000]) if (word := found.encode()) in raw]
    longest = sorted(sorted(range(len(words)), key=lambda n: -len(words[n]))[:_WORDS_IN_A_SIEVE])
    return rb"[^\n]*".join(words[index] for index in longest)
