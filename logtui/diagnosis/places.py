"""What the groups around a failure say about it. Answers are kept, as failures share parents."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from logtui.model.slicing import paced_sort, pause
from logtui.model.status import BAD, Kind, Status
from logtui.model.tree import ROOT, Tree
from logtui.parsers.ci.scripts import SCRIPT

_NOT_EXCUSED = BAD | {Status.NONE, Status.UNFINISHED}


class Place(NamedTuple):
    unit: int  # the step, else the job, else the source
    test: int | None
    excused: bool  # the log says that it, or something around it, came out well
    excused_within_unit: bool


class Places:
    def __init__(self, tree: Tree, failed: Collection[int] = ()) -> None:
        self.failed = failed  # groups that have failed, although the log does not state it
        self.tree = tree
        self._known = {ROOT: Place(ROOT, None, False, False)}

    def __getitem__(self, group: int | None) -> Place:
        pause()  # nearly every loop over the failures comes through here
        group = group or ROOT
        place = self._known.get(group)
        if place is None:
            tree = self.tree
            place = self[tree.parent(group)]
            kind = tree.kind(group)
            good = tree.status(group) not in _NOT_EXCUSED and group not in self.failed
            good = good or tree.in_doubt(group)
            if kind <= Kind.STEP:
                place = Place(group, None, place.excused or good, False)
            elif good or kind is Kind.TEST:
                test = group if kind is Kind.TEST else place.test
                place = Place(
                    place.unit, test, place.excused or good, place.excused_within_unit or good
                )
            self._known[group] = place
        return place

    def is_step(self, group: int) -> bool:
        return self.tree.kind(group) is Kind.STEP

    def is_output_of(self, owner: int, group: int) -> bool:
        """Whether `owner` holds output of `group` that may tell why it failed."""
        tree = self.tree
        echoed = tree.kind(owner) is Kind.SECTION and tree.name(owner) == SCRIPT
        inside = group == ROOT or group in tree.path(owner)
        return inside and not echoed and not self[owner].excused


def with_outer(tree: Tree, groups: Iterable[int]) -> set[int]:
    """The groups, and all that are around them."""
    covered: set[int] = set()
    for group in groups:
        pause()
        while group not in covered:
            covered.add(group)
            group = tree.parent(group)
    return covered


def innermost(tree: Tree, groups: list[int]) -> list[int]:
    """Those of the groups that hold none of the others, in the log's order."""
    around = with_outer(tree, map(tree.parent, groups))
    inner = {group: None for group in groups if group not in around}
    return paced_sort(list(inner), lambda group: (tree.first(group), group))
