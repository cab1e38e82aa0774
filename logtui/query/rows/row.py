"""A row of the document: a line, a group's header, or the header of a bundle of groups."""

from enum import IntEnum
from typing import NamedTuple


class What(IntEnum):
    LINE = 0
    GROUP = 1
    BUNDLE = 2  # its id is its first group's


class Row(NamedTuple):
    what: What
    id: int
