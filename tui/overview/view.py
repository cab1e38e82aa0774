"""The overview on screen: the entries of its sections, and what the bottom bar says of them."""

from collections.abc import Callable

from logtui.tui.drawing import cells, styles
from logtui.tui.drawing.cells import Piece
from logtui.tui.lists.foldable import FoldableList
from logtui.tui.overview import cause, differences, metrics, ranks, restarts, run
from logtui.tui.overview.scene import Scene

# From the top down. One with nothing to say gives no entries.
SECTIONS = (
    run.entries,
    cause.entries,
    restarts.entries,
    metrics.anomalies,
    ranks.states,
    ranks.network,
    metrics.sparklines,
    run.changes,
    differences.entries,
)
# A gap and the fold's sign before a row, and a gap after it.
MARGINS = 4


class Overview(FoldableList):
    indents_all = True

    def __init__(self) -> None:
        super().__init__()
        self.shown = False
        # Called with the width before each frame. The commands set it, since the rows run them.
        self.refresh: Callable[[int], None] = lambda width: None

    @property
    def to_copy(self) -> str:
        """The cursor's row's text, or else the first that any row offers."""
        return self.entry.copy or next((row.entry.copy for row in self.rows if row.entry.copy), "")

    def describe(self, scene: Scene) -> None:
        self.fill(
            entry._replace(key=(section, number if entry.key is None else entry.key))
            for section in SECTIONS
            for number, entry in enumerate(section(scene))
        )

    def state(self) -> list[Piece]:
        place = f"{self.index + 1:,}/{self.size:,}" if self.size > self.height else ""
        narrowed = self.wanted and f"/{self.wanted}"
        return [("overview", styles.CYAN), (narrowed, styles.YELLOW), (place, styles.DIM)]

    def hints(self) -> list[tuple[str, str]]:
        """Keys and what they do here, most useful first. The last one always stays."""
        entry, hints = self.entry, []
        is_open = entry.inner and self.rows[self.index].is_open
        fold_key, folding = ("h", "fold") if is_open else ("l", "unfold")
        if entry.choose or entry.inner:
            hints.append(("Enter", entry.verb if entry.choose else folding))
        if self.to_copy:
            hints.append(("y", f"copy {cells.squeeze(self.to_copy, 28)}"))
        if entry.choose and entry.inner:
            hints.append((fold_key, folding))
        finding = ("Esc", "all rows") if self.wanted else ("/", "find")
        return [*hints, finding, ("?", "help"), ("o", "back")]
