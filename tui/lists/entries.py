"""What lists are made of: entries that fold, and the scene that they are made from."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

from logtui.model.failure import FailureLine
from logtui.query import groups
from logtui.query.query import Query
from logtui.query.rows.row import Row, What
from logtui.query.runs import run_summary
from logtui.tui.drawing import Piece, cells, styles
from logtui.tui.prompts import Mode

# Nobody reads further down a list than this; the filters still reach the rest.
MAX_LISTED = 5000
LABEL_WIDTH = 8

Actions = Mapping[str, Callable[[], str]]  # by key; each gives a message
Path = tuple[Hashable, ...]  # an entry's key, after those of the entries that it is under


class Entry(NamedTuple):
    """Enter chooses it, or unfolds it if it has no `choose`."""

    left: Sequence[Piece]
    right: Sequence[Piece] = ()  # remarks, which the list joins
    choose: Callable[[], object] | None = None
    # Read only when unfolded or searched. Keep it lazy: one cause can have a million failures.
    inner: Iterable["Entry"] | None = None
    key: Hashable = None  # among its siblings; by it, the cursor and the folds outlast new input
    is_open: bool = False  # until the user chooses otherwise
    words: str = ""  # for `/`: names in full, where the row has cut them
    actions: Actions = MappingProxyType({})  # in a panel
    verb: str = "go there"  # what `choose` does, for the overview's hint
    copy: str = ""  # what `y` copies in the overview
    path: Path = (0,)  # set by the list

    @property
    def text(self) -> str:
        return cells.text_of([*self.left, " ", *cells.joined(self.right)])

    def has(self, words: Sequence[str]) -> bool:
        text = f"{self.text} {self.words}".lower()
        return all(word in text for word in words)


class Scene(NamedTuple):
    query: Query
    width: int  # cells for a row at the top level
    live: bool
    visit: Callable[[Row | FailureLine], object]
    show: Callable[[Mode], object]

    def going_to(self, target: int | FailureLine | None) -> Callable[[], object] | None:
        """A number is a line."""
        where = Row(What.LINE, target) if isinstance(target, int) else target
        return partial(self.visit, where) if where else None

    def going_to_group(self, group: int) -> Callable[[], object]:
        return partial(self.visit, Row(What.GROUP, group))

    def fit_job(self, name: str, width: int = 36) -> str:
        return run_summary.short_names(self.query).fit(name, width)

    def group_entry(self, group: int) -> Entry:
        query, job = self.query, self.query.job_name(group)
        left = styles.STATUS[query.status(group)], groups.title(query.tree, group)
        where = self.fit_job(job) if job else str(query.place(query.tree.first(group))[1])
        return Entry(left, [(where, styles.DIM)], self.going_to_group(group), words=job)


def heading(text: str) -> Entry:
    return Entry([(text, styles.BOLD)])


def folded(text: str, inner: Iterable[Entry], key: Hashable = None) -> Entry:
    """One quiet row for things of less interest."""
    return Entry([(text, styles.DIM)], inner=inner, key=key)


def label(text: str) -> Piece:
    return text.ljust(LABEL_WIDTH), styles.BOLD
