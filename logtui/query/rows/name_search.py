"""Finding tests, files, steps and jobs by parts of their names, a batch at a time.

A batch's names are first looked at as one run of bytes, so among a million tests Python reads only
the names of the batches that hold every word.
"""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logtui.model.arrays import among
from logtui.model.jobs import JobResult
from logtui.model.status import BAD, TROUBLE, Kind
from logtui.query import groups
from logtui.query.query import Query
from logtui.query.rows.row import Bookmark, Row, What

# Whoever does not see theirs among so many types another letter.
MAX_KEPT = 200
_BATCH = 1024
_CALM = dict.fromkeys(TROUBLE, 1) | dict.fromkeys(BAD, 0)
_CONTENTS: tuple[Kind, ...] = (Kind.JOB, Kind.STEP, Kind.FILE)  # listed while nothing is typed
_NAMED_KINDS = (*_CONTENTS, Kind.SECTION, Kind.TEST)


class NamedGroup(NamedTuple):
    """They sort best first."""

    inexact: int  # 0: its whole name was typed. 1: a part of it. 2: of its class's or file's.
    calm: int  # 0: it failed. 1: flaky or unfinished. 2: any other.
    place: Bookmark


class NameSearch:
    def __init__(self, query: Query, typed: str) -> None:
        """A name must hold each word, in any case, though some may be its job's or backend's.

        `Cart.test_a` finds `Cart::test_a` too.
        """
        self.best: list[NamedGroup] = []
        self.count = 0
        self.progress = 0.0
        self.done = False
        self._query, self._tree = query, query.tree
        self._typed = typed.strip().lower()
        self.words = [word for word in re.split(r"\s+|::|\.", self._typed) if word]
        jobs = (job.name for job in query.jobs if query.is_run)
        self._settings = " ".join({*jobs, *query.tree.backends.values()}).lower()
        self._sieve = [w.encode() for w in self.words if w.isascii() and w not in self._settings]
        self._kinds = _NAMED_KINDS if self.words else _CONTENTS
        if len(query.log.lines.sources) > 1:
            self._kinds += (Kind.SOURCE,)
        self._next = 1

    def step(self) -> None:
        tree, start = self._tree, self._next
        self._next = min(start + _BATCH, tree.size)
        batch = np.flatnonzero(among(tree.kinds.array[start : self._next], self._kinds)) + start
        if len(batch) and self._may_match(batch):
            self._take(batch.tolist())
        self.progress, self.done = start / tree.size, self._next >= tree.size

    def _may_match(self, batch: NDArray[np.intp]) -> bool:
        data = self._tree.bytes_holding_names(batch).lower() if self._sieve else b""
        return all(word in data for word in self._sieve)

    def _take(self, batch: list[int]) -> None:
        query, tree, words, best = self._query, self._tree, self.words, self.best
        for group in batch:
            name = (own_title(query, group) or tree.name(group)).lower()
            missing = [word for word in words if word not in name]
            if missing and not (len(missing) < len(words) and self._is_within(group, missing)):
                continue
            self.count += 1
            rank = self._inexactness(name), _CALM.get(query.status(group), 2) if words else 0
            if len(best) < MAX_KEPT or rank < best[MAX_KEPT - 1][:2]:
                best.append(NamedGroup(*rank, Bookmark.of(tree, Row(What.GROUP, group))))
        best.sort()
        del best[MAX_KEPT:]

    def _is_within(self, group: int, words: list[str]) -> bool:
        if not all(word in self._settings for word in words):
            return False
        text = " ".join(setting(self._query, group)).lower()
        return all(word in text for word in words)

    def _inexactness(self, name: str) -> int:
        if not self.words:
            return 1
        whole = name.partition("[")[0]
        own = whole.rpartition("::")[2].rpartition("/")[2]
        spellings = (name, whole, own, own + name[len(whole) :], *own.rsplit(".", 1))
        if self._typed in spellings:
            return 0
        _, has_file, within = name.partition("::")
        return 2 if has_file and not any(word in within for word in self.words) else 1


def own_title(query: Query, group: int) -> str | None:
    """For a job or a log, whose group is named after its file."""
    if query.tree.kind(group) > Kind.JOB:
        return None
    job = job_headed_by(query, group)
    return job.name if job else groups.title(query.tree, group)


def job_headed_by(query: Query, group: int) -> JobResult | None:
    """In a run, the job that consists of just this group."""
    job = query.job_of(group) if query.is_run else None
    return job if job and job.groups == (group,) else None


def setting(query: Query, group: int) -> list[str]:
    """Its job and backend, which tell it from its namesakes."""
    job = "" if job_headed_by(query, group) else query.job_name(group)
    return [text for text in (job, query.tree.inherited(query.tree.backends, group)) if text]
