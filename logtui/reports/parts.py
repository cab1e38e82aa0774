"""A list under a heading, which the summary and the Markdown report each draw in their own way."""

from collections.abc import Sequence
from typing import NamedTuple


class Item(NamedTuple):
    label: str  # our own words
    name: str  # from the log, as is `detail`
    detail: str = ""
    under: Sequence[str] = ()  # the names of its jobs


class BriefPart(NamedTuple):
    heading: str
    items: list[Item]
    total: int
