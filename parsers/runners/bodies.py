"""A failure's body: the lines under its heading, among which is its reason."""

import re
from collections.abc import Iterator
from itertools import dropwhile, filterfalse, islice, takewhile
from typing import NamedTuple

from logtui.model import weights
from logtui.parsers.engine.scope import Scope
from logtui.parsers.runners.tool import PastLine, past_lines
from logtui.parsers.text.patterns import lazy

# How far down a reason is looked for. A test's whole log may come before it.
MAX_BODY_LINES = 2000
# How much of a line is read. Two long values may differ only near their ends.
MAX_BODY_WIDTH = 100_000
# A reason such as `Expected: 12` needs the lines under it.
MESSAGE_LINES = 6

# Blank lines, and a diff's heading and brackets.
_SAYS_NOTHING = lazy(
    r"[-+]{1,3} (?:Expected|Received|Actual)\b|@@ |(?:[-+] ++)?(?:Array |Object )?[\[\]{}(),]{0,2}$"
    r"(?<!\[\])"
)


class FailureBody(NamedTuple):
    heading: int  # its line
    groups: tuple[int, ...] = ()  # those that it explains; by default, the owner of its lines
    kind: str = ""  # by default, the reason's words decide
    says: str = ""  # the heading's own words that begin the reason, if it has any
    weight: int = weights.REASON


def body_lines(scope: Scope, start: int, stop: int) -> Iterator[PastLine]:
    return islice(past_lines(scope, start, stop, MAX_BODY_WIDTH), MAX_BODY_LINES)


def reason_in(
    body: list[PastLine], before: re.Pattern[str], after: re.Pattern[str]
) -> PastLine | None:
    """The lines from the first that `before` does not match, to the first that `after` does."""
    rest = dropwhile(lambda line: not line.text or before.match(line.text), body)
    first = next(rest, None)
    if first is None:
        return None
    more = takewhile(lambda text: not after.match(text), (text for _, text in rest))
    telling = islice(filterfalse(_SAYS_NOTHING.match, more), MESSAGE_LINES - 1)
    return first._replace(text=" ".join(" ".join([first.text, *telling]).split()))
