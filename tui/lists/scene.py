"""What a list is given to make its entries from, and the entries that several lists have."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from logtui.model.failure import FailureLine
from logtui.query import groups
from logtui.query.query import Query
from logtui.query.rows.outline import Row, What
from logtui.query.runs import run_summary
from logtui.tui.drawing import styles
from logtui.tui.drawing.cells import Piece
from logtui.tui.lists.foldable import Entry
from logtui.tui.lists.panel import Panel

LABEL_WIDTH = 8
JOB_WIDTH = 36


class Scene(NamedTuple):
    query: Query
    width: int  # cells for a row at the top level
    live: bool
    go: Callable[[Row], object]
    go_to_failure: Callable[[FailureLine], object]
    show: Callable[[Panel], object]

    def going_to(self, line: int) -> Callable[[], object]:
        return partial(self.go, Row(What.LINE, line))

    def going_to_group(self, group: int) -> Callable[[], object]:
        return partial(self.go, Row(What.GROUP, group))

    def job_name(self, group: int) -> str:
        """Empty unless the log is a run of several jobs."""
        job = self.query.job_of(group) if self.query.is_run else None
        return job.name if job else ""

    def fit_job(self, name: str, width: int = JOB_WIDTH) -> str:
        return run_summary.short_names(self.query).fit(name, width)

    def group_entry(self, group: int) -> Entry:
        query, job = self.query, self.job_name(group)
        symbol, style = styles.STATUS[query.status(group)]
        left = [(f"{symbol} ", style), (groups.title(query.tree, group), styles.PLAIN)]
        where = self.fit_job(job) if job else str(query.place(query.tree.first(group))[1])
        return Entry(left, [(where, styles.DIM)], self.going_to_group(group), words=job)


def label(text: str) -> Piece:
    return text.ljust(LABEL_WIDTH), styles.BOLD
