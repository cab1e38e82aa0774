"""The bars above the document: the verdict with its counts, and the path to the cursor."""

from textual.strip import Strip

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
from logtui.tui.drawing import Piece, cells, styles
from logtui.tui.viewer import Viewer

MIN_WIDTH_FOR_RUN_TIME = 100
_VERDICTS = {
    Verdict.FAILED: (" ✗ FAILED ", styles.BADGE_RED),
    Verdict.PASSED: (" ✓ PASSED ", styles.BADGE_GREEN),
    Verdict.INCOMPLETE: (" … INCOMPLETE ", styles.BADGE_YELLOW),
    Verdict.UNKNOWN: (" ? UNKNOWN ", styles.BADGE_GREY),
}
_OPEN_ENDED = Verdict.INCOMPLETE, Verdict.UNKNOWN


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
    right: list[Piece] = ["  ", *cells.joined(facts), " "]
    tally = [*_counts(query), (wording.plural(len(tree.lines), "line"), styles.DIM)]
    if query.is_run:
        tally = [(text, styles.JOB_STATUS[of][1]) for of, text in run_summary.headline(query)]
        right = right if width >= MIN_WIDTH_FOR_RUN_TIME else [" "]
    lost: list[Piece] = [" ", (" ⚠ input lost ", styles.BADGE_YELLOW)] if log.partial else []
    badges = [_badge(viewer), *lost]
    room = width - cells.width_of([*badges, *right]) - 3
    vital = cells.joined(tally if query.is_run else tally[:-1])
    title = cells.squeeze(log.inputs.title, max(room - cells.width_of(vital), room // 3))
    room -= cells.width_of([title])
    left: list[Piece] = [" ", (title, styles.BOLD), " ", *badges, " ", *cells.fitting(tally, room)]
    return cells.spread(left, right if room >= 0 else [], width)


def _counts(query: Query) -> list[Piece]:
    """The reasons follow the failed tests. One reason for one failure is not worth saying."""
    totals, stops = describing.totals(query), stops_if_cheap(query)
    counts: list[Piece] = [(text, count_style(status)) for status, text in totals]
    if stops and (stops.reasons > 1 or (stops.reasons and stops.all[0].alike)):
        failed = len([status for status, _ in totals if status in BAD])
        counts.insert(failed, (wording.plural(stops.reasons, "reason"), styles.RED))
    return counts


def _last_written(viewer: Viewer) -> Piece:
    """Only where the job may still be running, and the badge does not say that it is stuck."""
    ago, verdict = viewer.auto_cursor.last_written, viewer.document.query.verdict
    unended = verdict is Verdict.INCOMPLETE or (verdict in _OPEN_ENDED and viewer.auto_cursor.live)
    is_told = ago and unended and not viewer.alerts.stall
    return f"last written {ago}" if is_told else "", styles.YELLOW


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
    goes_on = log.inputs.running if verdict is Verdict.PASSED else written_to
    if goes_on and verdict is not Verdict.FAILED:
        return " ● RUNNING ", styles.BADGE_BLUE
    return _VERDICTS[verdict]


def breadcrumb(viewer: Viewer, width: int) -> Strip:
    document, tree = viewer.document, viewer.log.tree
    names, job = describing.trail(document.query, document.group), []
    if names and document.query.is_run:  # its jobs have the same steps and tests, so this stays
        job = [viewer.scene.fit_job(names.pop(0), width // 2)]
    room = width - 2 - cells.width_of(f"{name} › " for name in job)
    pieces = [(name, styles.CYAN) for name in job + _ends(names, room)]
    if not pieces or viewer.overview.shown:  # outside any group, say what kind of job this is
        facts = phrases.heading(known_facts(viewer.log), document.query.backends)
        if document.query.is_run:  # whose top bar counts jobs
            facts = [text for _, text in wording.tally(tree.counts(ROOT))]
            facts[:1] = [f"tests: {text}" for text in facts[:1]]
        pieces = [(" · ".join(facts), styles.DIM)]
    if viewer.alerts.stall:
        pieces = [(" · ".join(viewer.alerts.stall), styles.YELLOW)]
    line = cells.row([" ", *cells.joined(pieces, " › ")], width)
    return line.apply_style(styles.UNDERLINE)


def _ends(names: list[str], room: int) -> list[str]:
    """As many of the last names as fit."""
    kept, cut = names, list[str]()
    while kept[1:] and cells.width_of([" › ".join(cut + kept)]) > room:
        kept, cut = kept[1:], ["…"]
    return cut + kept[:-1] + [cells.squeeze(name, room - 4 * len(cut)) for name in kept[-1:]]
