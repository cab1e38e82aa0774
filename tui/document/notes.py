"""What logtui has to say about a failure or an anomaly, in rows under its line."""

import re

from logtui.model.failure import FailureLine
from logtui.query import wording
from logtui.query.failures import describing
from logtui.query.failures.reasons import rivals_of
from logtui.query.failures.shortening import shorten_message
from logtui.query.query import Query
from logtui.tui.drawing import Piece, cells, styles

MAX_MESSAGE_ROWS = 3
# A sentence with fewer words of its own than this share only repeats what was said.
_MIN_SHARE_OF_NEW_WORDS = 0.25


def notes(query: Query, line: int, width: int, cut_to: str) -> list[Piece]:
    """`cut_to` is the part of the line that is on screen, if that is not all of it."""
    failure = query.failure_at.get(line)
    if failure is None or failure.line != line:
        odd = (each.message for each in query.anomalies if each.line == line)
        return [row for text in odd for row in _wrapped(f"⚠ {text}", width)]
    rows = []
    if cut_to and says_more(failure.message[: MAX_MESSAGE_ROWS * width], cut_to):
        rows = _wrapped(f"↳ {failure.message}", width, MAX_MESSAGE_ROWS)
    for rival in rivals_of(query, failure):
        where = f"↳ or {wording.shorten(query.where(rival.line), width // 3)}: "
        rows.append((where + shorten_message(rival.message, width - len(where)), styles.CYAN))
    # Rivals take the place of the evidence, unless that says why some ranks are suspected.
    evidence = "" if _is_contested(query, failure) and not failure.ranks else failure.evidence
    for sentence in (evidence, failure.hint):
        if says_more(sentence, failure.message):
            rows += _wrapped(f"↳ {sentence}", width)
    beside = (f for f in query.all_failures if f.line == line) if failure.table else ()
    for text, differs in (row for other in beside for row in describing.table_lines(other)):
        rows.append((f"  {text}", styles.WARNING if differs else styles.CYAN))
    return rows


def _is_contested(query: Query, failure: FailureLine) -> bool:
    """Whether it is a guess in a job whose first failure has rivals."""
    first = (each for each in query.failures if each.job == failure.job)
    return failure.guess and bool(rivals_of(query, next(first, failure)))


def says_more(sentence: str, said: str) -> bool:
    own, known = (set(re.findall(r"\d+|\w{4,}", s.lower())) for s in (sentence, said))
    return len(own - known) > len(own) * _MIN_SHARE_OF_NEW_WORDS


def _wrapped(text: str, width: int, most: int | None = None) -> list[Piece]:
    return [(row, styles.CYAN) for row in cells.wrapped(text, width, most, indent="  ")]
