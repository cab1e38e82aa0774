"""What a section of the overview is given to make its entries from."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from logtui.model.failure import FailureLine
from logtui.query.filtering.filters import Filter
from logtui.query.query import Query
from logtui.query.rows.outline import Row, What
from logtui.tui.drawing import styles
from logtui.tui.drawing.cells import Piece
from logtui.tui.lists.panel import Panel

LABEL_WIDTH = 8


class Scene(NamedTuple):
    """All but `show` leave the overview for the document."""

    query: Query  # with no filter: the overview is of the whole job
    width: int  # cells for a row at the top level
    live: bool
    go: Callable[[Row], object]
    go_to_failure: Callable[[FailureLine], object]
    set_filter: Callable[[Filter], object]
    show: Callable[[Panel], object]

    def going_to(self, line: int) -> Callable[[], object]:
        return partial(self.go, Row(What.LINE, line))


def label(text: str) -> Piece:
    return text.ljust(LABEL_WIDTH), styles.BOLD
