"""The lines that one process printed after a failure's line, without what surrounds them."""

from collections.abc import Iterator
from itertools import chain, islice, takewhile, tee
from typing import NamedTuple

from logtui.model.speakers import NOBODY
from logtui.model.status import Kind
from logtui.model.tree import ROOT, Tree
from logtui.parsers.errors.blocks.powershell import without_records
from logtui.parsers.errors.traceback_reader import without_digits
from logtui.parsers.text.envelope import envelope_at
from logtui.parsers.text.layers import STAMP
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body
from logtui.parsers.text.stream_labels import Piece, labels

# The frames of a stack that overflowed, or a few lines among those of many ranks.
MAX_LINES = 3000
MAX_LINE = 4000
MAX_MARGIN = 120

# Where the prefix that a tool puts before each line of another's can end.
_MARGIN = lazy(r"(?:.*[\]>:|] )?E(?= |$)|npm (?:ERR!|error)|.*[\]>:|│=*!#](?= |$)")
_ERRORS_MARGIN = lazy(r"(?i:err(?:or|!)|fatal)|^\s*+(?:\*\*\*|[=│!#])$")
# Labels that any others can stand behind.
_OUTER = frozenset(
    {"buildkit", "builder", "pod", "service", "container", "package", "branch", "node"}
)
_STAMP = lazy(rf"^(?:{STAMP}| *+\d{{1,3}}:\d\d\.\d\d) ")  # a container's, or mach's minutes
_BOUNDS = frozenset({Kind.SOURCE, Kind.JOB, Kind.STEP, Kind.TEST, Kind.ATTEMPT})


class Said(NamedTuple):
    line: int
    text: str  # with spaces in place of its margin
    in_margin: bool = False

    @property
    def words(self) -> str:
        return " ".join(self.text.split())

    @property
    def indent(self) -> int:
        text = self.text.expandtabs()
        return len(text) - len(text.lstrip())


class Passage:
    """Lines are read only as they are asked for."""

    def __init__(self, tree: Tree, line: int) -> None:
        self._tree, self._line = tree, line
        self._owner = tree.owner(line)
        _, job, step, _ = envelope_at(tree.lines, line)
        self._columns = f"{job}\t{step}\t"  # `gh run view` has them on lines without a time too
        self._labels, labelled = self._labelled(line)
        self._learned = self._learned_prefix(line)
        text = body(labelled)
        # Its rank may be known from its own words, and then the lines under it have none.
        self._unsigned = text == labelled
        below = without_records(self._own(range(line + 1, min(line + MAX_LINES, len(tree.lines)))))
        second = list(islice(below, 1))
        self.margin = _margin(text, second[0][1]) if second else ""
        self.head = self._said(line, text)
        self._below: Iterator[Said] = (self._said(*each) for each in chain(second, below))

    def __iter__(self) -> Iterator[Said]:
        self._below, lines = tee(self._below)
        return lines

    def above(self, most: int) -> Iterator[str]:
        """The lines before the head, the nearest first."""
        lines = range(self._line - 1, max(self._line - 1 - most, -1), -1)
        return (text for _, text in self._own(lines))

    @property
    def is_marked(self) -> bool:
        """Whether its margin is one that only an error's lines have."""
        return bool(_ERRORS_MARGIN.search(self.margin))

    def is_stamped(self, line: int) -> bool:
        return envelope_at(self._tree.lines, line).time is not None

    def _own(self, lines: range) -> Iterator[tuple[int, str]]:
        tree = self._tree
        speakers = tree.speakers.of_line.cells
        listing = False  # numbered causes look like the tasks of srun
        for line in lines:
            theirs, labelled = self._labelled(line)
            if self._is_another_streams(theirs):
                continue
            owner = tree.owner(line)
            if owner != self._owner and self._bound(owner) != self._bound(self._owner):
                return
            text = labelled if listing else body(labelled)
            labelled_alike = self._labels or (
                self._learned and self._learned_prefix(line) == self._learned
            )
            speaks_for_it = speakers[line] == NOBODY or (labelled_alike and text == labelled)
            # torch's prefix is left off empty lines.
            anonymous = (speaks_for_it or listing) and (self._unsigned or not text.strip())
            if anonymous or speakers[line] == speakers[self._line]:
                listing = self._unsigned and (listing or text.strip() == "Caused by:")
                yield line, text

    def _learned_prefix(self, line: int) -> bytes:
        lines = self._tree.lines
        return lines.raw(line).removesuffix(lines.unprefixed(line))

    def _bound(self, group: int) -> int:
        return next((g for g in self._tree.path(group) if self._tree.kind(g) in _BOUNDS), ROOT)

    def _labelled(self, line: int) -> tuple[list[Piece], str]:
        """Its labels, and its text without the outer ones."""
        tree = self._tree

        def has_fold(stream: str) -> bool:
            return any(tree.name(g) == stream.strip("[]") for g in tree.path(tree.owner(line)))

        text = tree.lines.text(line)[:MAX_LINE].removeprefix(self._columns)
        found, _ = labels(text, has_fold)
        for label in takewhile(lambda label: label.kind in _OUTER, found):
            text = text[label.start :]
        return found, _STAMP.sub("", text)

    def _is_another_streams(self, theirs: list[Piece]) -> bool:
        return any(
            mine.kind == other.kind and mine.stream != other.stream
            for mine, other in zip(self._labels, theirs, strict=False)
        )

    def _said(self, line: int, text: str) -> Said:
        width = len(self.margin)
        if width and without_digits(text[:width]) == self.margin:
            return Said(line, " " * width + text[width:], True)
        return Said(line, text)


def _margin(first: str, second: str) -> str:
    """What both lines begin with, the time aside: `[ERROR]`, `remote:`, pytest's `E`."""
    if first.startswith("E   "):
        return "E"
    pairs = zip(
        *(without_digits(text[:MAX_MARGIN]) + " " for text in (first, second)), strict=False
    )
    width = next((i for i, (a, b) in enumerate(pairs) if a != b), min(len(first), len(second)))
    found = _MARGIN.match(without_digits(first[: min(width + 1, MAX_MARGIN)]))
    return found[0] if found and found.end() <= width else ""
