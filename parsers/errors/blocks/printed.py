"""What a command printed: its lines without their prefixes, and without what it only quotes:

@@ -3,2 +3,2 @@              usage: pick [--on-error fail]      Pending:
-raise Error('no pears')       --force   never fail               1) ships abroad
+raise Error("no pears")                                             Failure/Error: ship
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from logtui.model import kinds
from logtui.parsers.errors.blocks.messages import SPECULATION
from logtui.parsers.errors.blocks.powershell import Numbered, as_printed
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
_HUNK = lazy(r"@@ -\d{1,9}(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")
_LOOSE_HUNK = lazy(r"Diff in \S")  # rustfmt's give no sizes
_USAGE = lazy(r"(?i)(?:usage|synopsis):|(?:\w{1,12} )?(?:options|arguments|flags|commands):$")
_NPM = lazy(r"^npm (?:error|ERR!) ?")
# Runners list their skipped tests just as they list the failed ones.
_SKIPS_BEGIN = lazy(r"Pending:|There w\w++ \d++ (?:skipped|incomplete|risky)|\s*+\d++\) Skipped:")
_SKIPS_END = lazy(r"Finished in |OK, but|\s*+\d++\) (?:Failure|Error):|\d++ (?:runs|tests), ")


class Printed(NamedTuple):
    line: int
    text: str
    wording: Wording


def read_printed(lines: Iterable[Numbered]) -> list[Printed]:
    """From numbered lines as they are displayed. Blank ones are left out."""
    whole = as_printed([(line, without_prefixes(text[: 2 * MAX_READ])) for line, text in lines])
    own = _without_lists(_without_hunks(whole))
    return [Printed(line, text, wording_of(text[:MAX_READ])) for line, text in own]


@lru_cache(maxsize=16384)
def without_prefixes(text: str) -> str:
    for prefix in (_LABELS, _RELAYED):
        if found := prefix.match(text):
            text = text[found.end() :]
    return text


def _without_hunks(lines: Iterable[Numbered]) -> Iterator[Numbered]:
    """A hunk's head gives its size. The tool's other stream may print in the middle of it."""
    old = new = 0
    loose = False
    for line, text in lines:
        mark = text[:1] or " "
        if hunk := _HUNK.match(text):
            old, new = int(hunk[1] or 1), int(hunk[2] or 1)
        elif mark in " +-" and (loose or old > 0 or new > 0):
            old, new = old if mark == "+" else old - 1, new if mark == "-" else new - 1
        else:
            loose = bool(_LOOSE_HUNK.match(text))
            if _is_an_ending(text):  # the diff was cut short
                old = new = 0
            yield line, text


def _without_lists(lines: Iterable[Numbered]) -> Iterator[Numbered]:
    """Those of options, of things to try, and of skipped tests."""
    listing = skipping = False
    for line, text in lines:
        words = _NPM.sub("", text)
        if not text.strip() or (listing and words[:1] in " \t-["):
            continue
        listing = bool(_USAGE.match(words) or (words.endswith(":") and SPECULATION.search(words)))
        if skipping:
            skipping = not _SKIPS_END.match(text) and not _is_an_ending(text)
        else:
            skipping = bool(_SKIPS_BEGIN.match(text))
        if not skipping:
            yield line, text


def _is_an_ending(text: str) -> bool:
    return wording_of(text[:MAX_READ]).kind == kinds.GAVE_UP
