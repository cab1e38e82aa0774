"""The bars around the document: the verdict and the breadcrumb above, the state and hints below."""

import time

from rich.cells import cell_len
from textual.strip import Strip

from logtui.model.failure import FailureLine, Role
from logtui.model.status import BAD, Verdict
from logtui.model.tree import ROOT
from logtui.query import wording
from logtui.query.cluster import phrases
from logtui.query.cluster.facts import known_facts
from logtui.query.failures import describing
from logtui.query.query import Query
from logtui.query.runs import run_summary
from logtui.tui.document.headers import count_style
from logtui.tui.document.stops import stops_if_cheap
from logtui.tui.drawing import cells, styles
from logtui.tui.drawing.cells import Piece
from logtui.tui.screen.hints import useful_keys
from logtui.tui.viewer import Viewer

# A shorter pause between lines is no news.
SILENCE_SECONDS = 5
MIN_WIDTH_FOR_HELP = 60
MIN_WIDTH_FOR_RUN_TIME = 100
MIN_READABLE = 20
# These tell how a failure was found, and nothing of what it is.
_VAGUE_KINDS = ("error", "annotation", "diagnostic")
_VERDICTS = {
    Verdict.FAILED: (" ✗ FAILED ", styles.BADGE_RED),
    Verdict.PASSED: (" ✓ PASSED ", styles.BADGE_GREEN),
    Verdict.INCOMPLETE: (" … INCOMPLETE ", styles.BADGE_YELLOW),
    Verdict.UNKNOWN: (" ? UNKNOWN ", styles.BADGE_GREY),
}
_OPEN_ENDED = Verdict.INCOMPLETE, Verdict.UNKNOWN
_GAP: Piece = (" ", styles.PLAIN)
_PARTIAL: Piece = (" ⚠ input lost ", styles.BADGE_YELLOW)


def verdict_bar(viewer: Viewer, width: int) -> Strip:
    log, tree = viewer.log, viewer.log.tree
    document, query = viewer.document, viewer.document.query
    took = run_summary.duration(query)
    # The exit status waits for the verdict on the last lines, so that they appear together.
    status = log.inputs.exit_status if log.settled else None
    facts = [
        ("" if status is None else f"exit {status}", styles.CAUSE if status else styles.GREEN),
        ("by time" if document.order else "flat" if document.flat else "", styles.CYAN),
        (wording.span(took) if took else "", styles.DIM),
        _last_written(viewer),
    ]
    right = [_GAP, _GAP, *cells.joined(facts), _GAP]
    tally = [*_counts(query), (wording.plural(len(tree.lines), "line"), styles.DIM)]
    if query.is_run:
        tally = [(text, styles.JOB_STATUS[of][1]) for of, text in run_summary.headline(query)]
        right = right if width >= MIN_WIDTH_FOR_RUN_TIME else [_GAP]
    badges = [_badge(viewer), _GAP, _PARTIAL] if log.partial else [_badge(viewer)]
    room = width - cells.width_of([*badges, *right]) - 3
    vital = cells.joined(tally if query.is_run else tally[:-1])
    title = cells.squeeze(log.inputs.title, max(room - cells.width_of(vital), room // 3))
    room -= cells.width_of([(title, styles.BOLD)])
    left = [_GAP, (title, styles.BOLD), _GAP, *badges, _GAP, *cells.fitting(tally, room)]
    return cells.spread(left, right if room >= 0 else [], width)


def _counts(query: Query) -> list[Piece]:
    """The reasons follow the failed tests. One reason for one failure is not worth saying."""
    totals, stops = describing.totals(query), stops_if_cheap(query)
    counts = [(text, count_style(status)) for status, text in totals]
    if stops and (stops.reasons > 1 or (stops.reasons and stops.all[0].alike)):
        failed = len([status for status, _ in totals if status in BAD])
        counts.insert(failed, (wording.plural(stops.reasons, "reason"), styles.RED))
    return counts


def _last_written(viewer: Viewer) -> Piece:
    """Only where the job may still be running, and the badge does not say that it is stuck."""
    ago, verdict = viewer.auto_cursor.last_written, viewer.document.query.verdict
    unended = verdict is Verdict.INCOMPLETE or (verdict in _OPEN_ENDED and viewer.auto_cursor.live)
    return (
        f"last written {ago}" if ago and unended and not viewer.alerts.stall else "",
        styles.YELLOW,
    )


def _badge(viewer: Viewer) -> Piece:
    log, verdict = viewer.log, viewer.document.query.verdict
    if log.inputs.busy:
        return f" {log.inputs.busy} ", styles.BADGE_BLUE
    if not viewer.auto_cursor.loaded or log.outcome is None:
        # Before folding starts and after it ends, a percentage would stand still.
        percent = int(log.progress * 100)
        return f" reading {percent}% " if 0 < percent < 100 else " reading ", styles.BADGE_BLUE
    if viewer.alerts.stall:
        return f" ◌ STALLED {viewer.alerts.watch.quiet_for} ", styles.BADGE_YELLOW
    if log.inputs.output_paused and log.inputs.tells_ending and log.inputs.running:
        return " … QUEUED ", styles.BADGE_BLUE
    written_to = viewer.auto_cursor.live and not viewer.auto_cursor.last_written
    if (log.inputs.running and verdict is Verdict.PASSED) or (
        written_to and verdict in _OPEN_ENDED
    ):
        return " ● RUNNING ", styles.BADGE_BLUE
    return _VERDICTS[verdict]


def breadcrumb(viewer: Viewer, width: int) -> Strip:
    document, tree = viewer.document, viewer.log.tree
    names, job = describing.trail(document.query, document.group), []
    if names and document.query.is_run:  # its jobs have the same steps and tests, so this stays
        job = [viewer.scene.fit_job(names.pop(0), width // 2)]
    room = width - 2 - sum(cell_len(name) + 3 for name in job)
    pieces = [(name, styles.CYAN) for name in job + _ends(names, room)]
    if not pieces or viewer.overview.shown:  # outside any group, say what kind of job this is
        facts = phrases.heading(known_facts(viewer.log), document.query.backends)
        if document.query.is_run:  # whose top bar counts jobs
            facts = [text for _, text in wording.tally(tree.counts(ROOT))]
            facts[:1] = [f"tests: {text}" for text in facts[:1]]
        pieces = [(" · ".join(facts), styles.DIM)]
    if viewer.alerts.stall:
        pieces = [(" · ".join(viewer.alerts.stall), styles.YELLOW)]
    line = cells.row([_GAP, *cells.joined(pieces, " › ")], width)
    return line.apply_style(styles.UNDERLINE)


def _ends(names: list[str], room: int) -> list[str]:
    """As many of the last names as fit."""
    kept, cut = names, list[str]()
    while kept[1:] and cells.width_of([(" › ".join(cut + kept), styles.PLAIN)]) > room:
        kept, cut = kept[1:], ["…"]
    return cut + kept[:-1] + [cells.squeeze(name, room - 4 * len(cut)) for name in kept[-1:]]


def status_bar(viewer: Viewer, width: int) -> Strip:
    if viewer.mode:
        return viewer.mode.focus.bottom_bar(width)
    hints = useful_keys(viewer)
    room = width - cells.width_of(hints[-1]) - 2
    state = [(viewer.message, styles.BOLD)] if viewer.message else _readable(_state(viewer), room)
    left = [_GAP, *cells.joined(state)]
    while len(hints) > 1 and cells.width_of([*left, *(p for h in hints for p in h), _GAP]) > width:
        del hints[-2]
    right = [*(piece for hint in hints for piece in hint), _GAP]
    roomy = width >= MIN_WIDTH_FOR_HELP and not viewer.message  # then even the state gives way
    fits = roomy or cells.width_of([*left, *right]) <= width
    return cells.spread(left, right if fits else [], width)


def _readable(state: list[Piece], room: int) -> list[Piece]:
    """Without the last parts, where too little of them would show to mean anything."""
    state = [piece for piece in state if piece[0]]
    while len(state) > 1:
        stump = state[-1][0][:MIN_READABLE], styles.PLAIN
        if cells.width_of(cells.joined([*state[:-1], stump])) <= room:
            break
        state.pop()
    return state


def _state(viewer: Viewer) -> list[Piece]:
    document, search = viewer.document, viewer.search
    if viewer.overview.shown:
        label = "provisional" if document.provisional else "", styles.WARNING
        return [*viewer.overview.state(), label, *_live(viewer)]
    news, shift = _announcement(viewer), document.look.shift
    found = f"/{wording.shorten(search.pattern.text, 24)} {search.describe()}" if search else ""
    clock_notes = known_facts(viewer.log).clock_notes[:1] if document.order else ()
    comparing = document.baseline and not document.baseline.ready
    return [
        (news and f" {news}; e goes to it ", styles.BADGE_RED),
        ("selecting" if document.anchor else "", styles.CYAN + styles.BOLD),
        *_live(viewer),
        (found, styles.YELLOW),
        _filter(viewer),
        *((note, styles.YELLOW) for note in clock_notes),
        ("reading the other log" if comparing else "", styles.DIM),
        _failure(viewer),
        (f"→ {shift:,}" if shift else "", styles.DIM),
    ]


def _announcement(viewer: Viewer) -> str:
    """A test's file gives way before its name does."""
    text, room = viewer.auto_cursor.announcement(), max(viewer.document.look.width * 2 // 5, 12)
    lead, _, subject = text.partition(": ")
    if len(text) > room and "::" in subject and " " not in subject.partition("::")[0]:
        text = f"{lead}: {subject.partition('::')[2]}"
    return cells.squeeze(text, room)


def _live(viewer: Viewer) -> list[Piece]:
    auto_cursor, activity, now = viewer.auto_cursor, viewer.auto_cursor.activity, time.monotonic()
    if not auto_cursor.live:
        return []
    pieces = [("following" if auto_cursor.following else "", styles.CYAN + styles.BOLD)]
    if auto_cursor.paused_at is not None:
        new = max(len(viewer.log.lines) - auto_cursor.paused_at, 0)
        pieces.append((f"paused, {wording.plural(new, 'new line')}", styles.CYAN + styles.BOLD))
    if activity.running_test is not None:
        pieces.append((f"test running {_whole_seconds(now - activity.test_began)}", styles.PLAIN))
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
    if working := [marks for marks in document.marks if not marks.done]:
        return f"{what}: filtering {working[0].progress:.0%}", styles.CYAN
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
