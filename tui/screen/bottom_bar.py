"""The bar below the document: what state the viewer is in, and the keys that are of use now."""

import time
from functools import lru_cache

from textual.strip import Strip

from logtui.model.failure import FailureLine, Role
from logtui.model.speakers import NO_RANK
from logtui.model.tree import ROOT
from logtui.query import wording
from logtui.query.cluster.facts import known_facts
from logtui.query.failures import describing
from logtui.query.query import Query
from logtui.tui.document.stops import stops_if_cheap
from logtui.tui.drawing import Piece, cells, styles
from logtui.tui.keys import BY_COMMAND
from logtui.tui.viewer import Viewer

# A shorter pause between lines is no news.
SILENCE_SECONDS = 5
MIN_WIDTH_FOR_HELP = 60
MIN_READABLE = 20
MIN_GROUPS_FOR_GO_TO = 10
# These tell how a failure was found, and nothing of what it is.
_VAGUE_KINDS = ("error", "annotation", "diagnostic")


def bottom_bar(viewer: Viewer, width: int) -> Strip:
    if viewer.mode:
        return viewer.mode.focus.bottom_bar(width)
    # The most useful come first, and the last one always stays.
    hints = viewer.overview.hints() if viewer.overview.shown else _hints(viewer)
    *optional, last = ([(f"  {key} ", styles.BOLD), (does, styles.DIM)] for key, does in hints)
    room = width - cells.width_of(last) - 2
    state = [(viewer.message, styles.BOLD)] if viewer.message else _readable(_state(viewer), room)
    room -= cells.width_of(state)
    right: list[Piece] = []
    for hint in optional:
        if cells.width_of(right + hint) > room:
            break
        right += hint
    roomy = width >= MIN_WIDTH_FOR_HELP and not viewer.message  # then even the state gives way
    return cells.spread([" ", *state], [*right, *last, " "] if roomy or room >= 0 else [], width)


def _hints(viewer: Viewer) -> list[tuple[str, str]]:
    log, document, query = viewer.log, viewer.document, viewer.document.query
    command, line, stops = viewer.start.command, document.cursor_line, stops_if_cheap(query)
    hints = [
        ("copy", "copy", document.anchor),
        ("follow", "follow", viewer.auto_cursor.live and not viewer.auto_cursor.following),
        ("interrupt", "interrupt", command and log.inputs.running),
        ("toggle_filters", "filters off/on", document.filter.active),
        ("to_failure", "next", stops is None or any(s.target.line != line for s in stops.all)),
        ("overview", "overview", _has_overview(query)),
        ("by_time", "by time", len(log.lines.sources) > 1 and known_facts(log).duration),
        ("open_source", "edit", command and query.failures),
        ("run_again", "run again", command and not log.inputs.running),
        ("toggle", "unfold", document.cursor and document.outline.is_fold(document.cursor)),
        ("only_new", "new lines", document.baseline),
        ("list_failures", "list", query.failures),
        ("timestamps", "prefixes", line >= 0 and document.painter.hides_prefix(line)),
        ("search", "search", True),
        (_filter_commands(query), "filter", True),
        ("go_to_name", "go to", log.tree.size > MIN_GROUPS_FOR_GO_TO),
        ("help", "help", True),
    ]
    useful = ((commands.split(), does) for commands, does, is_useful in hints if is_useful)
    return [(" ".join(BY_COMMAND[each].shown for each in names), does) for names, does in useful]


@lru_cache(1)
def _has_overview(query: Query) -> bool:
    facts, several = known_facts(query.log), query.is_run or len(query.log.lines.sources) > 1
    return several or bool(facts.metrics or facts.states) or len(query.tree.speakers.ranks()) > 1


@lru_cache(1)
def _filter_commands(query: Query) -> str:
    """Those that this log has a use for."""
    statuses = "pick_statuses" if any(query.tree.counts(ROOT)) else ""
    ranks = "pick_ranks" if query.tree.speakers.rank_by_speaker().max() != NO_RANK else ""
    backends = "pick_backends" if len(set(query.tree.backends.values())) > 1 else ""
    return f"grep {statuses} {ranks} {backends}"


def _readable(state: list[Piece], room: int) -> list[Piece]:
    """Joined, without the last parts where too little of them would show to mean anything."""
    state = cells.joined(state)
    while state[1:] and cells.width_of([*state[:-1], cells.cut(state[-1:], MIN_READABLE)]) > room:
        del state[-2:]
    return state


def _state(viewer: Viewer) -> list[Piece]:
    document, search = viewer.document, viewer.search
    if viewer.overview.shown:
        return [
            ("overview", styles.CYAN),
            (viewer.overview.wanted and f"/{viewer.overview.wanted}", styles.YELLOW),
            (viewer.overview.place, styles.DIM),
            ("provisional" if document.provisional else "", styles.WARNING),
            *_live(viewer),
        ]
    news, shift = viewer.auto_cursor.announcement(), document.look.shift
    found = f"/{wording.shorten(search.pattern.text, 24)} {search.describe()}" if search else ""
    clock_notes = known_facts(viewer.log).clock_notes[:1] if document.order else ()
    return [
        (news and f" {news}; e goes to it ", styles.BADGE_RED),
        ("selecting" if document.anchor else "", styles.STATE),
        *_live(viewer),
        (found, styles.YELLOW),
        _filter(viewer),
        *((note, styles.YELLOW) for note in clock_notes),
        ("reading the other log" if document.awaits_baseline else "", styles.DIM),
        _failure(viewer),
        (f"→ {shift:,}" if shift else "", styles.DIM),
    ]


def _live(viewer: Viewer) -> list[Piece]:
    auto_cursor, activity, now = viewer.auto_cursor, viewer.auto_cursor.activity, time.monotonic()
    if not auto_cursor.live:
        return []
    pieces: list[Piece] = [("following" if auto_cursor.following else "", styles.STATE)]
    if auto_cursor.paused_at is not None:
        new = max(len(viewer.log.lines) - auto_cursor.paused_at, 0)
        pieces.append((f"paused, {wording.plural(new, 'new line')}", styles.STATE))
    if activity.running_test is not None:
        pieces.append(f"test running {_whole_seconds(now - activity.test_began)}")
    if now - activity.last_growth >= SILENCE_SECONDS and not auto_cursor.last_written:
        pieces.append((f"silent {_whole_seconds(now - activity.last_growth)}", styles.YELLOW))
    if quiet := activity.quiet_ranks():
        pieces.append((f"{wording.ranks(quiet)} quiet", styles.WARNING))
    return pieces


def _whole_seconds(seconds: float) -> str:
    return f"{int(seconds)}s" if seconds < 60 else wording.span(int(seconds))


def _filter(viewer: Viewer) -> Piece:
    document = viewer.document
    selection = document.query.selection
    if selection is None:
        return "filters off" if document.filter.active else "", styles.DIM
    parts = [text for text, _ in document.filter.parts()]
    room = max(document.look.width // 2, 8)
    longest = next((n for n in range(room, 8, -1) if sum(len(p[:n]) + 3 for p in parts) <= room), 8)
    what = " · ".join(wording.shorten(text, longest) for text in parts)
    if scan := document.unfinished_scan:
        return f"{what}: filtering {scan.progress:.0%}", styles.CYAN
    hidden = len(selection.lines) - selection.shown
    return f"{what}: {selection.shown:,} shown, {hidden:,} hidden", styles.CYAN


def _failure(viewer: Viewer) -> Piece:
    query, line = viewer.document.query, viewer.document.cursor_line
    if query.provisional:
        return f"provisional cause · {describing.headline(query.all_failures[0])}", styles.WARNING
    stops, failure = stops_if_cheap(query), query.failure_at.get(line)
    stop = stops.all[stops.at_line[line]] if stops and line in stops.at_line else None
    if failure:
        facts = [stop.name if stop else "", _kind(failure), "a guess" if failure.guess else ""]
        if stop and stop.alike:
            facts.append(stop.alike if stop.alike.endswith("times") else f"{stop.alike} alike")
        style = styles.RED if failure.role is Role.CAUSE else styles.YELLOW
        return " · ".join(filter(None, facts)), style
    if stop:
        return f"{stop.name} · {stop.target.kind}", styles.YELLOW
    if query.all_failures:
        return "" if query.failures else "failures hidden", styles.RED
    return next((f"⚠ {each.message}" for each in query.anomalies), ""), styles.YELLOW


def _kind(failure: FailureLine) -> str:
    if failure.kind in _VAGUE_KINDS and not (failure.ranks or failure.copies):
        return ""
    text = describing.headline(failure)
    is_a_symptom = failure.role is Role.SYMPTOM and not failure.ranks  # or "suspect" says so
    return text if is_a_symptom else text.removesuffix(f" ({failure.role})")
