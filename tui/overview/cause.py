"""The overview's first row: why the job failed."""

import textwrap
from collections.abc import Iterator
from functools import partial

from logtui.model.failure import Role
from logtui.tui.drawing import styles
from logtui.tui.overview.items import OverviewRow, Scene

LABEL_WIDTH = 8
_MAX_ROWS = 3


def items(scene: Scene) -> Iterator[OverviewRow]:
    if scene.query.is_run:  # it has a row for each reason
        return
    for failure in scene.query.all_failures[:1]:
        is_cause = failure.role is Role.CAUSE
        label = "Cause" if is_cause else "Failure"
        go = partial(scene.go_to_failure, failure)
        room = max(scene.width - LABEL_WIDTH, 10)
        message_style = styles.CAUSE if is_cause else styles.YELLOW
        parts = {
            "message": (failure.message, message_style),
            "evidence": (failure.evidence, styles.CYAN),
            "hint": (failure.hint, styles.DIM),
        }
        if not is_cause and failure.evidence:  # who is suspected says more than a symptom does
            del parts["evidence"]
            parts = {"evidence": (failure.evidence, styles.CAUSE), **parts}
        for part, (text, style) in parts.items():
            rows = textwrap.wrap(text, room, max_lines=_MAX_ROWS, placeholder="…")
            for number, row in enumerate(rows):
                left = [(label.ljust(LABEL_WIDTH), styles.BOLD), (row, style)]
                yield OverviewRow((part, number), left, choose=go)
                label = ""
