"""The filters that stack: each is one more condition that a line must meet.

A new kind of filter is a subclass of `Condition` and a row in `filters`. The viewer and every
report then apply it, name it, and take it off again.
"""

import re
import sys
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

import numpy as np
from numpy.typing import NDArray

from logtui.diagnosis.jobs import find_jobs
from logtui.loading.log import Log
from logtui.model.failure import FailureLine
from logtui.model.jobs import JobResult
from logtui.model.speakers import Speakers
from logtui.model.tree import Tree
from logtui.parsers.text.envelope import plain
from logtui.parsers.text.likeness import shape
from logtui.parsers.text.tags import short_host
from logtui.query import groups, wording
from logtui.query.comparing.line_shapes import LineShapes
from logtui.query.filtering.line_masks import LineMask
from logtui.query.filtering.pattern import MAX_PATTERN, Pattern
from logtui.query.rows.row import Bookmark, Row, What

Mask = NDArray[np.bool_]
_MAX_DESCRIBED = 30
_HOSTS_NAMED, _JOBS_NAMED = 6, 3
_MAX_IN_RANGE = 100_000


class Condition:
    """Override `describe`, and whichever one of `scan`, `lines` and `groups` suits."""

    picks_lines = True  # it chooses among a test's lines, and not only among tests
    finds = False  # -C shows the lines around those that meet it
    hides = False  # the lines that its scan marks are left out, and the folds stay as they are

    def describe(self) -> str:
        raise NotImplementedError

    def scan(self, log: Log) -> LineMask | None:
        """A pass over the text. The viewer keeps it, and runs it in slices as the log grows."""
        return None

    def lines(self, log: Log) -> Mask | None:
        """By line, from columns. It is asked again whenever the log changes."""
        return None

    def groups(self, tree: Tree) -> Iterable[int] | None:
        """The groups that pass, each with all that is inside it."""
        return None

    def blames(self, failure: FailureLine) -> bool:
        """Whether it picks out who is at fault, who need not be who printed the reason."""
        return False

    def why_empty(self, log: Log) -> str:
        """What the log has instead, if it has nothing of what was asked for."""
        return ""


class OnHosts(Condition):
    """`oak2,oak5`; also `oak*`, and Slurm's `oak[01-04,07]`."""

    def __init__(self, text: str) -> None:
        self.words = re.findall(r"(?:\[[^\]]*\]|[^,\s])+", text)
        if not self.words:
            raise ValueError("name at least one host")
        names = [short_host(name).lower() for word in self.words for name in _expanded(word)]
        self._names = set(names)
        self._globs = [name for name in names if "*" in name or "?" in name]

    def has(self, host: str) -> bool:
        host = host.lower()
        return host in self._names or any(fnmatchcase(host, glob) for glob in self._globs)

    def describe(self) -> str:
        return f"host {wording.shorten(','.join(self.words), 40)}"

    def speakers(self, speakers: Speakers) -> Mask:
        chosen = set(filter(self.has, speakers.ranks_by_host()))
        return np.array([speakers.host(s) in chosen for s in range(len(speakers.processes))])

    def lines(self, log: Log) -> Mask:
        speakers = log.tree.speakers
        mask: Mask = self.speakers(speakers)[speakers.of_line.array[: len(log.lines)]]
        return mask

    def blames(self, failure: FailureLine) -> bool:
        return any(map(self.has, failure.hosts))

    def why_empty(self, log: Log) -> str:
        return self.lacking(log.tree.speakers.ranks_by_host())

    def lacking(self, known: Collection[str]) -> str:
        if any(map(self.has, hosts := list(known))):
            return ""
        listed = ", ".join(hosts[:_HOSTS_NAMED]) + (", …" if len(hosts) > _HOSTS_NAMED else "")
        return f"no {self.describe()} in this log; it {f'has {listed}' if hosts else 'names none'}"


def _expanded(word: str) -> list[str]:
    found = re.fullmatch(r"([^\[\]]*)\[([^\[\]]*)\]([^\[\]]*)", word)
    if not found:
        return [word]
    names: list[str] = []
    for part in found[2].split(","):
        ends = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
        numbers = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else range(0)
        if not ends or not 0 < len(numbers) <= _MAX_IN_RANGE - len(names):
            raise ValueError(f"{word!r} is not a list of hosts such as gpu[01-04,07]")
        names += (f"{found[1]}{number:0{len(ends[1])}}{found[3]}" for number in numbers)
    return names


class OfJobs(Condition):
    """`--job`: the jobs whose names match."""

    picks_lines = False

    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern

    def describe(self) -> str:
        return f"job /{self._pattern.text}/"

    def matches(self, job: JobResult) -> bool:
        return bool(self._pattern.spans(job.name))

    def groups(self, tree: Tree) -> list[int]:
        return [group for job in find_jobs(tree) if self.matches(job) for group in job.groups]

    def why_empty(self, log: Log) -> str:
        jobs = find_jobs(log.tree)
        if any(map(self.matches, jobs)):
            return ""
        has = wording.listed([job.name for job in jobs], _JOBS_NAMED) or "no jobs"
        return f"no {self.describe()} in this log; it has {has}"


class Matching(Condition):
    finds = True

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern

    def describe(self) -> str:
        return f"/{self.pattern.text}/"

    def scan(self, log: Log) -> LineMask:
        return LineMask(log, self.pattern.lines)


class NotMatching(Matching):
    finds, hides = False, True

    def describe(self) -> str:
        return f"!{super().describe()}"


class NotShapedLike(Condition):
    """Hides the lines that differ from one only in numbers, hashes, paths and times."""

    hides = True

    def __init__(self, log: Log, line: int) -> None:
        self._shapes = LineShapes()
        self._hash = self._shapes.of(log.lines.raw(line) + b"\n")[0]
        self._shape = shape(log.lines.text(line)).strip()
        # Shapes are slow to work out, so only lines with this one's longest word are asked.
        word = max(self._shape.replace("#", " ").split(), key=len, default="")
        self._sieve = Pattern(word[:MAX_PATTERN], literal=True) if word else None

    def describe(self) -> str:
        return f"!like {wording.shorten(self._shape, _MAX_DESCRIBED) or 'a blank line'}"

    def scan(self, log: Log) -> LineMask:
        return LineMask(log, self._alike)

    def _alike(self, data: bytes) -> list[int]:
        raws = data.split(b"\n")[:-1]
        asked = list(self._sieve.lines(data) if self._sieve else range(len(raws)))
        hashes = self._shapes.of(b"".join(raws[index] + b"\n" for index in asked))
        return [index for index, found in zip(asked, hashes, strict=False) if found == self._hash]


class Inside(Condition):
    """One group."""

    picks_lines = False

    def __init__(self, tree: Tree, group: int) -> None:
        self._place = Bookmark.of(tree, Row(What.GROUP, group))
        self._title = groups.title(tree, group)

    def describe(self) -> str:
        return f"in {wording.shorten(self._title, _MAX_DESCRIBED)}"

    def groups(self, tree: Tree) -> list[int]:
        return self._place.groups(tree)


class InRange(Condition):
    """`--range`: lines by their numbers, in each source or in those of one name."""

    def __init__(self, text: str) -> None:
        found = re.fullmatch(r"(?:(.+):)?([0-9]{1,12})(?:-([0-9]{0,12}))?", text)
        if found is None:
            raise ValueError(f"{text!r} is not a range such as 10-90, 10- or job.log:10-90")
        self._text, self._source, self._first = text, found[1], int(found[2])
        self._last = self._first if found[3] is None else int(found[3] or sys.maxsize)
        if self._first > self._last:
            raise ValueError(f"the range {text} runs backwards")

    def describe(self) -> str:
        return f"lines {self._text}"

    def lines(self, log: Log) -> Mask:
        mask, sources = np.zeros(len(log.lines), np.bool_), self._sources(log)
        for block in log.lines.blocks:
            start, stop = max(self._first - 1 - block.local, 0), self._last - block.local
            if block.source in sources and stop > 0:
                mask[block.first : block.stop][start:stop] = True
        return mask

    def why_empty(self, log: Log) -> str:
        return "" if self._sources(log) else f"no source is called {self._source}"

    def _sources(self, log: Log) -> set[int]:
        names = (f"/{plain(source.name)}" for source in log.lines.sources)
        ending = f"/{self._source}" if self._source else ""
        return {number for number, name in enumerate(names) if name.endswith(ending)}


class NewLines(Condition):
    """Lines whose shape is not in the other log. The viewer, which has that log, scans for them."""

    finds = True

    def describe(self) -> str:
        return "new lines"


NEW_LINES = NewLines()
