"""The overview's row on a job's restarts, which unfolds into its attempts."""

from collections.abc import Iterator
from functools import partial

from logtui.query.cluster import restarts
from logtui.tui.drawing import styles
from logtui.tui.lists.foldable import Entry
from logtui.tui.overview.scene import Scene, label


def entries(scene: Scene) -> Iterator[Entry]:
    if restarts.attempts(scene.query):
        text = f"{restarts.MARK} {restarts.in_words(scene.query)}"
        yield Entry(
            [label("Starts"), (text, styles.WARNING)],
            inner=partial(_attempts, scene),
            key="restarts",
        )


def _attempts(scene: Scene) -> Iterator[Entry]:
    for number, attempt in enumerate(restarts.attempts(scene.query), 1):
        left = [(f"attempt {number}  ", styles.BOLD), (restarts.course(attempt), styles.PLAIN)]
        line = attempt.lines.start
        if attempt.failure:
            left.append((f"  {attempt.failure.message}", styles.RED))
            line = attempt.failure.line
        yield Entry(left, choose=scene.going_to(line), key=("attempt", number))
