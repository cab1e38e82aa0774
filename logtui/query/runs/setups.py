"""What a CI system's log tells of its job: the commit, the runner, the image, and when it ran."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

from logtui.diagnosis.jobs import line_range
from logtui.model.jobs import JobResult
from logtui.model.lines import Lines
from logtui.model.tree import Tree
from logtui.parsers.engine.matcher import Matcher
from logtui.query.groups import first_and_last_stamp
from logtui.query.scanning import first_blocks, marked_lines

# Fetching a large repository's branches can print a megabyte before the checkout.
MAX_BLOCKS = 24
# The first may be only the end of a block that began in the job before.
_EARLY_BLOCKS = 2
# One image's tag may be a digest, and a name from the log can be of any length.
MAX_VALUE = 200
_SHORT_COMMIT = 7
_MAX_READ = 2000

_T = TypeVar("_T")


class JobSetup(NamedTuple):
    commit: str | None = None
    runner: str | None = None
    image: str | None = None

    def shown(self) -> dict[str, str]:
        facts = self._replace(commit=self.commit and self.commit[:_SHORT_COMMIT])
        return {name: value for name, value in facts._asdict().items() if value}

    def in_words(self) -> str:
        """Nothing for one fact alone, which a log may state without being a CI job's."""
        facts = [f"{fact} {value}" for fact, value in self.shown().items()]
        return " · ".join(facts) if len(facts) > 1 else ""

    def changes_since(self, old: "JobSetup") -> list[str]:
        """Only what both logs tell can be said to have changed."""
        then = old.shown()
        return [name for name, value in self.shown().items() if then.get(name, value) != value]


class _Statement(NamedTuple):
    fact: str
    marker: str
    pattern: str  # it sees the marked line and the next
    early: bool = False  # only in the job's first blocks


_SHA = r"([0-9a-f]{7,40})\b"
# For each fact, the best first.
_STATEMENTS = (
    _Statement("commit", " log -1 --format=", rf"\[command\].*\n'?{_SHA}"),
    _Statement("commit", "HEAD is now at ", rf"HEAD is now at {_SHA}"),
    _Statement("commit", "Checking out ", rf"Checking out (?:Revision )?{_SHA}", early=True),
    _Statement("commit", "git checkout -", rf"(?:[$>] )?git checkout -q?f {_SHA}", early=True),
    _Statement("runner", "Runner name: ", r"Runner name: '(.+)'", early=True),
    _Statement("runner", "Agent name: ", r"Agent name: '(.+)'", early=True),
    _Statement("runner", "Running with ", r"Running with \S+runner .*\n +on (\S+)", early=True),
    _Statement("runner", "Running on ", r"Running on (\S+) in ", early=True),
    _Statement("runner", "Requested labels: ", r"Requested labels: (.+)", early=True),
    _Statement("runner", "runner version: ", r"Current runner (version): '(.+)'", early=True),
    _Statement("image", "  DOCKER_IMAGE: ", r"  DOCKER_IMAGE: (\S+)"),
    _Statement("image", "Starting job container", r".*\n.*docker pull (\S+)", early=True),
    _Statement("image", "executor with image ", r"Using \w+ executor with image (\S+)", early=True),
    _Statement("image", "Image: ", r"Image: (\S+)(?:\nVersion: (\S+))?", early=True),
)
_MARKERS = Matcher([each.marker.encode() for each in _STATEMENTS], literal=True, keep=True)
# Each new conclusion would otherwise read a part of every job again.
_known: WeakKeyDictionary[Lines, dict[object, Any]] = WeakKeyDictionary()


def setup_of(tree: Tree, job: JobResult) -> JobSetup:
    return _read_once(_read, tree, job) or JobSetup()


def times_of(tree: Tree, job: JobResult) -> tuple[float, float] | None:
    return _read_once(first_and_last_stamp, tree, job)


def _read_once(read: Callable[[Lines, int, int], _T], tree: Tree, job: JobResult) -> _T | None:
    if not job.groups or not tree.exists(job.groups[0]):
        return None
    known, span = _known.setdefault(tree.lines, {}), line_range(tree, job.groups[0])
    if (read, span) not in known:
        known[read, span] = read(tree.lines, *span)
    return cast("_T", known[read, span])


def _read(lines: Lines, start: int, stop: int) -> JobSetup:
    span, values = range(start, stop), dict[int, str]()
    early = first_blocks(lines, span, _EARLY_BLOCKS)
    for line, row in marked_lines(lines, _MARKERS, first_blocks(lines, span, MAX_BLOCKS)):
        is_own = lines.locate(line)[0] == lines.locate(start)[0]
        if is_own and row not in values and (line in early or not _STATEMENTS[row].early):
            pair = "\n".join(lines.texts(line, line + 2))[:_MAX_READ]
            if match := re.match(_STATEMENTS[row].pattern, pair):
                values[row] = " ".join(filter(None, match.groups()))[:MAX_VALUE]
    return JobSetup(**{_STATEMENTS[row].fact: values[row] for row in sorted(values, reverse=True)})
