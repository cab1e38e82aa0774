"""The overview's rows on one job: why it failed, its restarts, and what `--against` shows."""

import textwrap
from collections.abc import Iterator
from functools import partial

from logtui.model.failure import Role
from logtui.query.cluster import restarts
from logtui.query.comparing.differences import Difference, Differences
from logtui.tui.document.notes import says_more
from logtui.tui.drawing import cells, styles
from logtui.tui.lists.foldable import Entry
from logtui.tui.lists.scene import LABEL_WIDTH, Scene, label

_MAX_ROWS = 3
# Under each heading, the rest are folded into one row.
MAX_SHOWN = 4


def cause(scene: Scene) -> Iterator[Entry]:
    if scene.query.is_run:  # it has a row for each reason
        return
    for failure in scene.query.all_failures[:1]:
        is_cause = failure.role is Role.CAUSE
        title = "Cause" if is_cause else "Failure"
        go = partial(scene.go_to_failure, failure)
        room = max(scene.width - LABEL_WIDTH, 10)
        message_style = styles.CAUSE if is_cause else styles.YELLOW
        parts = [(failure.message, message_style), (failure.evidence, styles.CYAN)]
        if not is_cause:  # who is suspected says more than a symptom does
            parts = [(failure.evidence, styles.CAUSE), parts[0]]
        if says_more(failure.hint, failure.message):
            parts.append((failure.hint, styles.DIM))
        for text, style in parts:
            for row in textwrap.wrap(text, room, max_lines=_MAX_ROWS, placeholder="…"):
                yield Entry([label(title), (row, style)], choose=go)
                title = ""


def attempts(scene: Scene) -> Iterator[Entry]:
    if scene.query.attempts:
        text = f"{restarts.MARK} {restarts.in_words(scene.query)}"
        left = [label("Starts"), (text, styles.WARNING)]
        yield Entry(left, inner=partial(_attempts, scene), key="restarts")


def _attempts(scene: Scene) -> Iterator[Entry]:
    for number, attempt in enumerate(scene.query.attempts, 1):
        left = [(f"attempt {number}  ", styles.BOLD), (restarts.course(attempt), styles.PLAIN)]
        failure = attempt.failure
        go = scene.going_to(failure.line if failure else attempt.lines.start)
        reason = [(f"  {failure.message}", styles.RED)] if failure else []
        if cells.width_of([*left, *reason]) <= scene.width - 2:
            left, reason = left + reason, []
        yield from (Entry(row, choose=go) for row in (left, reason) if row)


def differences(scene: Scene) -> Iterator[Entry]:
    known = scene.query.baseline.differences if scene.query.baseline else Differences()
    for heading, found in known.by_heading().items():
        yield from (_difference(scene, each) for each in found[:MAX_SHOWN])
        if rest := found[MAX_SHOWN:]:
            more = [label("Changed"), (f"{len(rest):,} more {heading.lower()}", styles.DIM)]
            yield Entry(more, inner=partial(map, partial(_difference, scene), rest), key=heading)
    yield from (Entry([label("Note"), (notice, styles.DIM)]) for notice in known.notices)


def _difference(scene: Scene, difference: Difference) -> Entry:
    name, was, now, line = difference
    left = [label("Changed"), (f"{name}: ", styles.YELLOW), (f"{was} → {now}", styles.PLAIN)]
    return Entry(left, choose=scene.going_to(line), key=(name, line))
