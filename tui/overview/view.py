"""The overview on screen: the entries of its sections, and what the bottom bar says of them."""

from logtui.query.query import Query
from logtui.tui.drawing import cells
from logtui.tui.lists.entries import Scene
from logtui.tui.lists.panel import FoldableList
from logtui.tui.overview import job, run

# From the top down. One with nothing to say gives no entries.
SECTIONS = (
    run.entries,
    job.cause,
    job.attempts,
    job.anomalies,
    job.ranks,
    job.network,
    job.metrics,
    run.changes,
    run.differences,
)


class Overview(FoldableList):
    indents_all = True

    def __init__(self) -> None:
        super().__init__()
        self.shown = False
        self._scene: Scene | None = None  # that the rows were made from
        self._outcome: object = None

    @property
    def to_copy(self) -> str:
        """The cursor's row's text, or else the first that any row offers."""
        return self.entry.copy or next((row.copy for row in self.rows if row.copy), "")

    def update(self, scene: Scene) -> None:
        query, log = scene.query, scene.query.log
        # Between new input and its conclusions, the last rows stay, so that they do not flicker.
        concluded = log.settled or log.outcome is not self._outcome or query.provisional
        if not self.shown or scene == self._scene or (self.rows and not concluded):
            return
        self._scene, self._outcome = scene, log.outcome
        if query.filter.active:  # the overview is of the whole job
            scene = scene._replace(query=Query(log, baseline=query.baseline))
        self.fill(
            entry._replace(key=(section, number if entry.key is None else entry.key))
            for section in SECTIONS
            for number, entry in enumerate(section(scene))
        )

    def hints(self) -> list[tuple[str, str]]:
        """Keys and what they do here, most useful first. The last one always stays."""
        entry, hints = self.entry, []
        fold_key, folding = ("h", "fold") if entry.is_open else ("l", "unfold")
        if entry.choose or entry.inner:
            hints.append(("Enter", entry.verb if entry.choose else folding))
        if self.to_copy:
            hints.append(("y", f"copy {cells.squeeze(self.to_copy, 28)}"))
        if entry.choose and entry.inner:
            hints.append((fold_key, folding))
        finding = ("Esc", "all rows") if self.wanted else ("/", "find")
        return [*hints, finding, ("?", "help"), ("o", "back")]
