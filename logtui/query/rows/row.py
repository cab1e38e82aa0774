"""A row of the document: a line, a group's header, or the header of a bundle of groups."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from logtui.model.status import Kind
from logtui.model.tree import Tree


class What(IntEnum):
    LINE = 0
    GROUP = 1
    BUNDLE = 2  # its id is its first group's


class Row(NamedTuple):
    what: What
    id: int

    def line(self, tree: Tree) -> int:
        """Where it is listed: for a header, at the first line under it."""
        return self.id if self.what is What.LINE else tree.first(self.id)


class Bookmark(NamedTuple):
    """A row remembered by where it is in the log, since a live log renumbers its last groups."""

    line: int  # a group's first
    what: What = What.LINE
    kind: Kind = Kind.ROOT
    name: str = ""

    @classmethod
    def of(cls, tree: Tree, row: Row) -> "Bookmark":
        if row.what is What.LINE:
            return cls(row.id)
        return cls(tree.first(row.id), row.what, tree.kind(row.id), tree.name(row.id))

    def groups(self, tree: Tree) -> list[int]:
        """Those that it may stand for. One can be renamed when more of it has been read."""
        around = tree.path(tree.owner(self.line)) if self.line < len(tree.lines) else ()
        begun_here = (g for g in around if (tree.first(g), tree.kind(g)) == (self.line, self.kind))
        if same := [group for group in begun_here if tree.name(group) == self.name]:
            return same
        there = np.flatnonzero(tree.firsts.array[: tree.size] == self.line).tolist()
        same_kind = [group for group in there if group and tree.kind(group) is self.kind]
        return [group for group in same_kind if tree.name(group) == self.name] or same_kind

    def row(self, tree: Tree) -> Row:
        """Its line, if its group is no more."""
        found = [] if self.what is What.LINE else self.groups(tree)
        return Row(self.what, found[0]) if found else Row(What.LINE, self.line)
