"""The overview's first row: why the job failed."""

import textwrap
from collections.abc import Iterator
from functools import partial

from logtui.model.failure import Role
from logtui.tui.document.notes import says_more
from logtui.tui.drawing import styles
from logtui.tui.lists.foldable import Entry
from logtui.tui.overview.scene import LABEL_WIDTH, Scene, label

_MAX_ROWS = 3


def entries(scene: Scene) -> Iterator[Entry]:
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
