"""What a section of the overview is given, and the rows that it gives back."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from logtui.model.failure import FailureLine
from logtui.query.filtering.filters import Filter
from logtui.query.query import Query
from logtui.query.rows.outline import Row
from logtui.tui.drawing.cells import Piece
from logtui.tui.lists.panel import Panel


class OverviewRow(NamedTuple):
    """A row. Enter chooses it, or unfolds it if it has no `choose`."""

    key: Hashable  # among its siblings; by it, the cursor and the folds outlast new input
    left: Sequence[Piece]
    right: Sequence[Piece] = ()
    choose: Callable[[], object] | None = None
    inner: Callable[[], Iterable["OverviewRow"]] | None = (
        None  # made only when unfolded or searched
    )
    starts_open: bool = False
    verb: str = "go there"  # what `choose` does, for the hint
    copy: str = ""  # what `y` copies here
    words: str = ""  # for `/`: a name in full, where the row may have cut it


class Scene(NamedTuple):
    """All but `show` leave the overview for the document."""

    query: Query  # with no filter: the overview is of the whole job
    width: int  # cells for a row at the top level
    live: bool
    go: Callable[[Row], object]
    go_to_failure: Callable[[FailureLine], object]
    set_filter: Callable[[Filter], object]
    show: Callable[[Panel], object]


class Section(NamedTuple):
    items: Callable[[Scene], Iterable[OverviewRow]]  # asked again whenever the log has changed
    opens_first: Callable[[Query], bool] = lambda query: False  # such a log opens on the overview
