"""What the groups around a failure say about it. Answers are kept, as failures share parents."""

from typing import NamedTuple

from logtui.model.slicing import pause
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
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._known = {ROOT: Place(ROOT, None, False, False)}

    def __getitem__(self, group: int | None) -> Place:
        pause()  # nearly every loop over the failures comes through here
        group = group or ROOT
        place = self._known.get(group)
        if place is None:
            tree = self._tree
            place = self[tree.parent(group)]
            kind, good = tree.kind(group), tree.status(group) not in _NOT_EXCUSED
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

    def is_output_of(self, owner: int, group: int) -> bool:
        """Whether `owner` holds output of `group` that may tell why it failed."""
        tree = self._tree
        echoed = tree.kind(owner) is Kind.SECTION and tree.name(owner) == SCRIPT
        return not echoed and not self[owner].excused and group in tree.path(owner)
