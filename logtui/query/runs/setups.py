"""What a CI system's log tells of its job: the commit, the runner, the image, and when it ran."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

from logtui.diagnosis.jobs import line_range
from logtui.model.jobs import JobResult
from logtui.model.lines import Lines
from logtui.model.tree import Tree
from logtui.parsers.text.patterns import lazy
from logtui.query.groups import first_and_last_stamp

# Of 64 KB each. Fetching a large repository's branches can print a megabyte before the checkout.
MAX_BLOCKS = 24
# One image's tag may be a digest, and a name from the log can be of any length.
MAX_VALUE = 200
_SHORT_COMMIT = 7
_TRIES = 3  # lines with a marker, in each block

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


class _Statement:
    def __init__(self, fact: str, marker: str, pattern: str, early: bool = False) -> None:
        """The pattern sees the marked line and the next. `early`: only in the log's first block."""
        self.fact, self.marker, self.early = fact, marker.encode(), early
        self.pattern = lazy(pattern)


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
    facts: dict[str, str] = {}
    wanted = list(_STATEMENTS)
    for number, data in enumerate(_first_blocks(lines, start, stop)):
        # The first may be only the end of a block that began in the job before.
        wanted = [each for each in wanted if number < 2 or not each.early]
        for statement in wanted.copy():
            if statement in wanted and (value := _value(lines, statement, data)):
                facts[statement.fact] = value[:MAX_VALUE]
                worse = wanted[wanted.index(statement) :]
                wanted = [s for s in wanted if s not in worse or s.fact != statement.fact]
    return JobSetup(**facts)


def _first_blocks(lines: Lines, start: int, stop: int) -> Iterator[bytes]:
    first = lines.block_index(start)
    for block in lines.blocks[first : first + MAX_BLOCKS]:
        if block.first >= stop or block.source != lines.blocks[first].source:
            return
        if start <= block.first and block.stop <= stop:
            yield lines.data(block)
        else:
            yield b"\n".join([*lines.raws(max(start, block.first), min(stop, block.stop)), b""])


def _value(lines: Lines, statement: _Statement, data: bytes) -> str:
    at = -1
    for _ in range(_TRIES):
        if (at := data.find(statement.marker, at + 1)) < 0:
            break
        begin = data.rfind(b"\n", 0, at) + 1
        pair = data[begin : begin + 2000].split(b"\n")[:2]
        if match := statement.pattern.match("\n".join(map(lines.clean, pair))):
            return " ".join(filter(None, match.groups()))
    return ""
