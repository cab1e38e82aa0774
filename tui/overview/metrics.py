"""The overview's rows on the metrics, each with a sparkline, and on their anomalies."""

from collections.abc import Iterator, Sequence
from functools import partial

from logtui.query import wording
from logtui.query.cluster import phrases, restarts
from logtui.query.cluster.facts import keeper_of, known_facts
from logtui.query.cluster.metrics import Series
from logtui.query.cluster.phrases import exclusion
from logtui.tui.drawing import cells, styles
from logtui.tui.lists.foldable import Entry
from logtui.tui.lists.scene import LABEL_WIDTH, Scene, label
from logtui.tui.overview.plot import Plot

_MAX_SHOWN = 5
_MAX_NAME, _MAX_REMARK = 18, 28
_MIN_SPARKLINE, _MAX_SPARKLINE = 10, 60


def anomalies(scene: Scene) -> Iterator[Entry]:
    """The network's have a row of their own."""
    facts = known_facts(scene.query.log)
    for number, each in enumerate(each for each in facts.anomalies if each.metric):
        left = [label("" if number else "Anomaly"), (f"⚠ {each.message}", styles.WARNING)]
        copy = "" if each.kind == "nan" else exclusion(each.hosts)
        yield Entry(left, choose=scene.going_to(each.line), copy=copy, key=each.kind)


def sparklines(scene: Scene) -> Iterator[Entry]:
    facts = known_facts(scene.query.log)
    if keeper_of(scene.query.log).outcome is None and not scene.query.is_run:
        yield Entry([("reading the ranks and metrics…", styles.DIM)])
    few = len(facts.metrics) <= _MAX_SHOWN
    shown = list(facts.metrics) if few else phrases.leading(facts, _MAX_SHOWN)
    yield from _rows(scene, shown)
    if rest := [each for each in facts.metrics if each not in shown]:
        text = wording.plural(len(rest), "more metric")
        yield Entry([(text, styles.DIM)], inner=partial(_rows, scene, rest), key="more")


def _rows(scene: Scene, metrics: Sequence[Series]) -> Iterator[Entry]:
    facts = known_facts(scene.query.log)
    remarks = {each.metric: f"⚠ {each.remark}" for each in reversed(facts.anomalies)}
    courses = list(map(phrases.course, metrics))
    longest = max((len(each.name) for each in metrics), default=0)
    name_width = max(min(longest, max(_MAX_NAME, scene.width // 4)), LABEL_WIDTH - 1)
    course_width = max(map(len, courses), default=0)
    remark_width = max((len(remarks.get(each.name, "")) for each in metrics), default=0)
    room = scene.width - name_width - course_width - min(remark_width, _MAX_REMARK) - 7
    most = max(min(room, _MAX_SPARKLINE), _MIN_SPARKLINE)
    width = min(most, max(map(len, metrics), default=0))
    for metric, course in zip(metrics, courses, strict=True):
        left = [
            (cells.squeeze(metric.name, name_width).ljust(name_width + 1), styles.BOLD),
            *_sparkline(scene, metric, width),
            (course.ljust(course_width + 2), styles.PLAIN),
            (remarks.get(metric.name, ""), styles.WARNING),
        ]
        yield Entry(left, choose=partial(_plot, scene, metric), verb="plot", key=metric.name)


def _sparkline(scene: Scene, metric: Series, width: int) -> Iterator[cells.Piece]:
    marked = restarts.marked(scene.query.attempts, metric.points(width))
    bars = phrases.sparkline(metric, width)
    for index, bar in enumerate(bars.ljust(width + 2)):
        if index in marked and bar != phrases.NOT_FINITE:
            yield restarts.MARK, styles.WARNING
        else:
            yield bar, styles.CYAN


def _plot(scene: Scene, metric: Series) -> None:
    scene.show(Plot(scene, metric))
