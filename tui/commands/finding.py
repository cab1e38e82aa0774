"""Commands that go to failures, search, filter, and open lists."""

from collections.abc import Callable
from functools import partial

from logtui.model.failure import FailureLine
from logtui.query.cluster.anomalies import FoundAnomaly
from logtui.query.filtering.pattern import Pattern
from logtui.query.rows.outline import Row, What
from logtui.tui.commands.base import Base
from logtui.tui.document.stops import stops_of
from logtui.tui.lists import pickers
from logtui.tui.lists import timings_and_changes as lists
from logtui.tui.lists.failure_list import FailureList
from logtui.tui.lists.rank_picker import RankPicker
from logtui.tui.prompts import PatternPrompt

_NEEDS_BASELINE = "nothing to compare with: start logtui with --against OLD.log"


class FindingCommands(Base):
    def next_failure(self) -> None:
        self._step_failure(1)

    def previous_failure(self) -> None:
        self._step_failure(-1)

    def list_failures(self) -> None:
        query = self._document.query

        def actions(failure: FailureLine) -> dict[str, Callable[[], str]]:
            rerun = partial(self._copy_rerun, query.test_of(failure))
            return {"y": partial(self._copy_failure, failure), "Y": rerun}

        panel = FailureList(query, self._visit, self._auto_cursor.go_to_failure, actions).panel()
        self._show(panel, self._no_failures())

    def list_durations(self) -> None:
        panel = lists.durations(self._document.query, self._visit)
        self._show(panel, "this log has no timestamps or durations")

    def list_changes(self) -> None:
        if self._document.query.baseline:
            self._show(lists.changes(self._document.query, self._visit), "no test or step changed")
        else:
            self._say("still reading the other log" if self._document.baseline else _NEEDS_BASELINE)

    def search(self) -> None:
        def done(pattern: Pattern | None, accepted: bool) -> None:
            if accepted:
                self._seek(backwards=False, from_here=pattern is not None)

        self._ask_pattern(PatternPrompt, "/", done)

    def next_match(self) -> None:
        self._seek(backwards=False)

    def previous_match(self) -> None:
        self._seek(backwards=True)

    def pick_statuses(self) -> None:
        query, picked = self._document.query, self._document.filter.statuses
        self._viewer.mode = pickers.status_picker(query, picked, lambda s: self._filter(statuses=s))

    def pick_ranks(self) -> None:
        picker = RankPicker(self._document.query, self._document.filter, self._document.set_filter)
        self._show(picker, "no line of this log names its rank or process")

    def pick_backends(self) -> None:
        query, picked = self._document.query, self._document.filter.backends
        panel = pickers.backend_picker(
            query, picked, lambda backends: self._filter(backends=backends)
        )
        self._show(panel, "this log names no backend")

    def only_new(self) -> None:
        if self._document.baseline:
            self._filter(only_new=not self._document.applied.only_new)
        else:
            self._say(_NEEDS_BASELINE)

    def _filter(self, **parts: object) -> None:
        self._document.set_filter(self._document.filter._replace(**parts))  # type: ignore[arg-type]

    def _visit(self, row: Row) -> None:
        document = self._document
        self._auto_cursor.pause()
        if row.id >= (len(document.log.lines) if row.what is What.LINE else document.log.tree.size):
            return  # the list was made before the file was replaced
        document.go_through_filter(row, self._viewport.height // 3)
        if row.what is What.GROUP:
            document.folds.peeked.add(row)

    def _no_failures(self) -> str:
        if not self._auto_cursor.loaded:
            return "still reading the log"
        return (
            "the filter hides every failure" if self._document.query.all_failures else "no failures"
        )

    def _step_failure(self, step: int) -> None:
        auto_cursor, line = self._auto_cursor, self._document.cursor_line
        stops = stops_of(self._document.query)
        if auto_cursor.announcement() and auto_cursor.announced:
            auto_cursor.go_to_failure(auto_cursor.announced)
        elif not stops.all:
            self._say(self._no_failures())
        else:
            self._stop = max(stops.at_line.get(line, self._stop) + step, -1) % len(stops.all)
            target = stops.all[self._stop].target
            if isinstance(target, FoundAnomaly):
                auto_cursor.go_to_anomaly(target)
            else:
                auto_cursor.go_to_failure(target)
            if target.line == line:
                self._say("there is no other reason; f lists every failure")

    def _seek(self, backwards: bool, from_here: bool = False) -> None:
        viewer = self._viewer
        if viewer.search is None and self._patterns:
            viewer.set_search(self._patterns[-1])
        if viewer.search is None:
            self._say("nothing to search for yet: / starts a search")
            return
        self._auto_cursor.pause()
        viewer.search.seek(backwards, from_here)
