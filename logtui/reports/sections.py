"""A list under a heading, which the summary and the Markdown report each draw in their own way."""

from collections.abc import Sequence
from typing import NamedTuple

from logtui.query.secrets.masking import Secrets


class Item(NamedTuple):
    label: str  # our own words
    name: str  # from the log, as is `detail`
    detail: str = ""
    under: Sequence[str] = ()  # the names of its jobs
    line: int | None = None  # where `name` is from, if it may have been cut

    def masked(self, secrets: Secrets) -> "Item":
        name, detail = secrets.mask(self.name, self.line), secrets.mask(self.detail)
        return Item(self.label, name, detail, list(map(secrets.mask, self.under)))


class Section(NamedTuple):
    heading: str
    items: list[Item]
    total: int


def first_of(heading: str, items: list[Item], most: int | None = None) -> Section:
    return Section(heading, items[:most], len(items))


def one_row(heading: str, text: str) -> Section:
    """It is left out if the text is empty."""
    return first_of(heading, [Item("", text)] if text else [])
