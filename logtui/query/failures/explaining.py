"""The one choice of the lines that explain a failure, for the screen, the reports and `y`.

Each line near the failure gets a cost, which is about how many lines a reader would rather see
first. Whoever has room for ten lines takes the ten cheapest.
"""

from functools import cached_property, lru_cache
from math import inf, log2
from typing import NamedTuple

import numpy as np

from logtui.model.arrays import among
from logtui.model.failure import FailureLine, Role
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind
from logtui.model.tree import ROOT, Tree
from logtui.parsers.text.diffs import diff_lines, unchanged_stretches
from logtui.parsers.text.likeness import shape
from logtui.parsers.text.patterns import lazy
from logtui.query.query import Query
from logtui.query.rows import library_frames
from logtui.query.rows.logger_prefix import message_of
from logtui.query.rows.source_places import places_in, within_library

# A line that costs more explains nothing, however much room there is.
MAX_COST = 30
# How many of its speaker's lines are read on each side. A diff's first change can be far down,
# and the reason for an exit code far up.
_REACH, _FAR_REACH = 150, 2000
# Ranks that print together put many lines between two of one rank's.
_INTERLEAVING = 50
_MAX_READ = 400
# What it adds to lie outside the failure's own traceback or test.
_OUTSIDE = 6
_HOLDERS = (Kind.ATTEMPT, Kind.TEST, Kind.STEP, Kind.JOB, Kind.SOURCE)

_ERROR_WORDS = lazy(
    r"(?i)(?<![\w/.=-])(?<!\b0 )(?<!no )(?:errors?+|err!|fail(?:ed|ures?+|s|ing)?+|fatal|panic"
    r"|cannot|can't|could not|couldn't|unable to|not found|no such|denied|refused|timed out"
    r"|not ok|invalid|unexpected|missing)(?![\w/=-]|\.\w|: 0)"
    r"|[✗✖✘×❌]|(?-i:[a-z](?:Error|Exception)\b)"
)
# Blank lines and rules, but not a compiler's caret; and what runners say of their own output.
_NOISE = lazy(
    r"(?![^|]*+\|[^^]*+\^)(?:\[[A-Z]++\]|)(?:[\W_]*+$| Download(?:ing|ed) from )"
    r"|E[\s^~]*+$|##\[(?:endgroup|debug)\]|shell: /|_{3,}+ .*+(?<=___)$"
    r"|\s*+\.\.\. \d++ more$|(?:E |)\s*+(?:Full diff:|Use -v++ to get more diff)"
)
_RUNNING = lazy(r">   |\s*+> ++\d++ \|")  # the line of source that failed, in pytest and Jest


class Explanation(NamedTuple):
    costs: dict[int, float]  # by line, the cheapest first
    unchanged: set[int]  # the lines of a diff that are the same on both sides


def explaining_lines(query: Query, failure: FailureLine, most: int) -> list[int]:
    """In the log's order. The failure's own line is always among them."""
    return sorted(list(explain(query, failure).costs)[: max(most, 1)])


def explain(query: Query, failure: FailureLine) -> Explanation:
    tree, lines = query.tree, _lines_around(query, failure)
    said = [_said(tree.lines.text(line)[:_MAX_READ]) for line in lines]
    texts = [each.text for each in said]
    at, owner, diff = lines.index(failure.line), tree.owner(failure.line), diff_lines(texts)
    unchanged = {index for run in unchanged_stretches(texts, diff) if len(run) > 1 for index in run}
    whole = "\n".join(texts).encode(errors="replace")
    has_frames = any(marker in whole for marker in (*library_frames.MARKERS, b" at "))
    frames = library_frames.find(texts) if has_frames else ()
    skipped = unchanged | {index for f in frames if not f.innermost for index in f.indexes}
    test, has_outside = query.test_of(failure), tree.kind(owner) >= Kind.TEST
    name = None if test is None else tree.name(test)
    costs = {inner.line: 1.0 for inner in failure.chain} | {failure.line: 0.0}
    seen = {texts[at]}
    for side in (range(at + 1, len(lines)), range(at - 1, -1, -1)):
        walk = _Walk(said[at], side.step > 0, seen)
        for index in side:
            line = lines[index]
            if name and name in texts[index] and abs(line - lines[index - side.step]) > 1:
                break  # the test's row in the progress or the summary, which only repeats
            is_change = index in diff and diff[index].sign not in " ?"
            if is_change or not (index in skipped or said[index].is_noise):
                cost = walk.change() if is_change else walk.cost(said[index])
                is_outside = has_outside and tree.owner(line) != owner
                costs.setdefault(line, cost + _OUTSIDE if is_outside else cost)
    cheapest = sorted((cost, line) for line, cost in costs.items() if cost <= MAX_COST)
    return Explanation({line: cost for cost, line in cheapest}, {lines[i] for i in unchanged})


class _Said:
    """What a line says. Of most lines, the costly questions are never asked."""

    def __init__(self, text: str) -> None:
        self.text = text = message_of(text)
        self.indent = len(text) - len(text.lstrip())
        self.is_noise = bool(_NOISE.match(text))

    @cached_property
    def is_error(self) -> bool:
        return bool(_ERROR_WORDS.search(self.text))

    @cached_property
    def names_own_code(self) -> bool:
        return any(within_library(place.path) is None for place in places_in(self.text))


# Thousands of tests that fail print mostly the same lines.
_said, _shape = lru_cache(1024)(_Said), lru_cache(1024)(shape)


class _Walk:
    """Prices lines one after another, away from the failure's."""

    def __init__(self, failure: _Said, downwards: bool, seen: set[str]) -> None:
        self._indent, self._in_body, self._seen = failure.indent, downwards, seen
        self._lines = self._changes = self._errors = self._places = 0

    def change(self) -> float:
        self._changes += 1
        return 0.5 + self._changes / 2

    def cost(self, line: _Said) -> float:
        is_error = self._errors < MAX_COST and line.is_error
        if self._lines < MAX_COST or is_error:
            # Lines of progress differ only in their numbers, and one of them is enough.
            like = line.text if is_error or line.indent else _shape(line.text)
            if like in self._seen:
                return inf
            self._seen.add(like)
        self._lines += 1
        self._in_body &= line.text.startswith("E ") or line.indent > self._indent
        costs = [1 + 0.7 * self._lines if self._in_body else 2.0 + self._lines]
        if _RUNNING.match(line.text):
            costs.append(1 + self._lines / 8)
        if is_error:
            self._errors += 1
            costs.append(1.5 * self._errors + log2(self._lines + 1))
        if self._lines < MAX_COST and line.names_own_code:
            self._places += 1
            costs.append(2 * self._places + self._lines / 2)
        return min(costs)


def _lines_around(query: Query, failure: FailureLine) -> list[int]:
    """Those of its speaker that pass the filter, within its test, or else its step or source."""
    tree, line = query.tree, failure.line
    holder = next((g for g in tree.path(tree.owner(line)) if tree.kind(g) in _HOLDERS), ROOT)
    in_a_test = tree.kind(holder) in (Kind.TEST, Kind.ATTEMPT)
    above = _FAR_REACH if failure.role is Role.WRAPPER or failure.guess else _REACH
    below = _FAR_REACH if in_a_test or failure.guess else _REACH
    start = max(line - above * _INTERLEAVING, 0)
    around = slice(start, min(line + below * _INTERLEAVING, len(tree.lines)))
    owners, speakers = tree.owners.array[around], tree.speakers
    inside = among(owners, _family(tree, holder)) if in_a_test else _are_in(tree, owners, holder)
    near = np.flatnonzero(inside) + start
    if speakers.is_known(speaker := speakers.of_line.cells[line]):
        who, rank = speakers.of_line.array[near], speakers.rank(speaker)
        near = near[who == speaker if rank == NO_RANK else speakers.rank_by_speaker()[who] == rank]
    if query.selection:
        near = near[query.selection.lines[near] | (near == line)]
    at = int(near.searchsorted(line))
    return list(near[max(at - above, 0) : at + below + 1].tolist())


def _family(tree: Tree, group: int) -> list[int]:
    children = tree.children(group).tolist() if tree.has_children(group) else []
    return [group, *(each for child in children for each in _family(tree, child))]


def _are_in(tree: Tree, groups: np.ndarray, holder: int) -> np.ndarray:
    inside: np.ndarray = groups == holder
    while groups.any():
        groups = tree.parents.array[groups]
        inside |= groups == holder
    return inside
