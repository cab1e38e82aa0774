"""The keys that the bottom bar offers."""

from functools import lru_cache

from logtui.model.speakers import NO_RANK
from logtui.model.tree import ROOT
from logtui.query.cluster.facts import known_facts
from logtui.query.query import Query
from logtui.tui.document.document import Document
from logtui.tui.document.stops import stops_if_cheap
from logtui.tui.drawing import styles
from logtui.tui.drawing.cells import Piece
from logtui.tui.keys import BY_COMMAND
from logtui.tui.viewer import Viewer

MIN_GROUPS_FOR_GO_TO = 10


@lru_cache(1)
def _has_overview(query: Query) -> bool:
    facts, several = known_facts(query.log), query.is_run or len(query.log.lines.sources) > 1
    return several or bool(facts.metrics or facts.states) or len(query.tree.speakers.ranks()) > 1


def _has_another_stop(document: Document) -> bool:
    stops = stops_if_cheap(document.query)
    return stops is None or any(stop.target.line != document.cursor_line for stop in stops.all)


def useful_keys(viewer: Viewer) -> list[list[Piece]]:
    """The keys that are most use just now, most useful first; the last one always stays."""
    if viewer.overview.shown:
        return [_hint(*hint) for hint in viewer.overview.hints()]
    document = viewer.document
    on_header = document.cursor is not None and document.outline.is_fold(document.cursor)
    command = bool(viewer.start.command)
    wanted = {
        "copy": document.anchor is not None,
        "follow": viewer.auto_cursor.live and not viewer.auto_cursor.following,
        "interrupt": command and viewer.log.inputs.running,
        "toggle_filters": document.filter.active,
        "next_failure": _has_another_stop(document),
        "overview": _has_overview(document.query),
        "by_time": len(viewer.log.lines.sources) > 1 and bool(known_facts(viewer.log).duration),
        "open_source": command and bool(document.query.failures),
        "run_again": command and not viewer.log.inputs.running,
        "toggle": on_header,
        "only_new": document.baseline is not None,
        "list_failures": bool(document.query.failures),
        "timestamps": document.cursor_line >= 0 and document.painter.hides_prefix(document.line),
        "search": True,
        "grep": True,
        "go_to_name": viewer.log.tree.size > MIN_GROUPS_FOR_GO_TO,
        "help": True,
    }
    hints = []
    for key in (BY_COMMAND[command] for command, useful in wanted.items() if useful):
        shown = _filter_keys(document.query) if key.command == "grep" else key.shown
        hints.append(_hint(shown, key.hint))
    return hints


@lru_cache(1)
def _filter_keys(query: Query) -> str:
    """Those that this log has a use for."""
    useful = {
        "grep": True,
        "pick_statuses": any(query.tree.counts(ROOT)),
        "pick_ranks": int(query.tree.speakers.rank_by_speaker().max()) != NO_RANK,
        "pick_backends": len(set(query.tree.backends.values())) > 1,
    }
    return " ".join(BY_COMMAND[command].shown for command, is_so in useful.items() if is_so)


def _hint(key: str, meaning: str) -> list[Piece]:
    return [(f"  {key} ", styles.BOLD), (meaning, styles.DIM)]
