"""What a command printed: its lines without their prefixes, and without what it only quotes."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from logtui.parsers.errors.blocks.powershell import as_printed
from logtui.parsers.errors.blocks.quoted import unquoted
from logtui.parsers.errors.blocks.wordings import MAX_READ, Wording, wording_of
from logtui.parsers.text.layers import DATE, TIME
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import STACK

# Alone, `cc1: ` or `python3: ` is a tool's name, and not a host's label.
_LABELS = lazy(rf"(?![a-z][\w.-]*: (?!\[|\(|{DATE})){STACK}")
# What a build tool or a logger puts before another tool's line.
_RELAYED = lazy(
    r"(?:\[(?:info|INFO|[\d:.]{8,12})\] | {0,8}[a-z][\w.-]{0,40} +\| (?=\S)"
    rf"|\[?(?:(?:{DATE}|\d{{4}}/\d\d/\d\d)[ T])?{TIME}[\d.,]{{0,10}}Z?\]? +"
    r"| +\[[a-z]{2,12}(?<!error)(?<!warn)\] "  # Ant's tasks
    r"| *\d{1,3}:\d\d\.\d\d "  # mach's minutes
    r"|DEBUG util\.py:\d+: +"  # mock logs all that it runs
    r"|Step #\d+(?: - \"[^\"]{1,200}\")?: ){0,3}"  # Cloud Build
)


class Printed(NamedTuple):
    line: int
    text: str
    wording: Wording


def read_printed(lines: Iterable[tuple[int, str]]) -> list[Printed]:
    """From numbered lines as they are displayed. Blank ones are left out."""
    whole = as_printed([(line, without_prefixes(text[: 2 * MAX_READ])) for line, text in lines])
    own = unquoted(whole)
    return [Printed(line, text, wording_of(text[:MAX_READ])) for line, text in own]


@lru_cache(maxsize=16384)
def without_prefixes(text: str) -> str:
    for prefix in (_LABELS, _RELAYED):
        if found := prefix.match(text):
            text = text[found.end() :]
    return text
