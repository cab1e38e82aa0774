"""All that the overview and the reports say of a distributed job, whatever the filter."""

from collections import defaultdict
from typing import NamedTuple
from weakref import WeakKeyDictionary

from logtui.loading.log import Log
from logtui.model.lines import Lines
from logtui.model.outcome import Outcome
from logtui.model.tree import ROOT
from logtui.parsers.text.metric_names import Measure
from logtui.parsers.text.progress import Progress
from logtui.query import wording
from logtui.query.cluster import anomalies, hosts
from logtui.query.cluster.anomalies import FoundAnomaly
from logtui.query.cluster.metrics import LOSS, Series, metrics_of, readings_of
from logtui.query.cluster.network import Network, network_of
from logtui.query.cluster.skew import skews
from logtui.query.cluster.states import RankGroup, members_of, states_of
from logtui.query.cluster.survey import MAX_PROGRESS_LINES, Span, Survey
from logtui.query.query import Query
from logtui.query.times.clock import Clock, clock_of

# A log with more tests is not a training job, and is not worth another pass.
MAX_TESTS = 100
_KEPT_POINTS = 200


class ClusterFacts(NamedTuple):
    size: str = ""  # "1,024 ranks on 128 hosts"
    hosts: tuple[tuple[str, list[int]], ...] = ()
    states: tuple[RankGroup, ...] = ()
    metrics: tuple[Series, ...] = ()
    anomalies: tuple[FoundAnomaly, ...] = ()  # in line order
    network: Network = Network([], [], [], [])
    clock_notes: tuple[str, ...] = ()
    to_exclude: tuple[str, ...] = ()  # the hosts to keep the next run off
    duration: float | None = None  # by the program's own clock
    sampled: bool = False  # not every progress line was read


_NO_FACTS = ClusterFacts()


class FactKeeper:
    """Keeps a log's facts up with its outcome. What it has surveyed, it does not read again."""

    def __init__(self) -> None:
        self.facts = _NO_FACTS
        self.outcome: Outcome | None = None  # which they are about
        self.lines: Lines | None = None  # in which they were found
        self.version = 0
        self._survey: Survey | None = None
        self._earlier_runs = 0

    def update(self, log: Log) -> None:
        """No round may run meanwhile."""
        if (outcome := log.outcome) is not self.outcome:
            try:
                self.facts = self._gather(log, outcome) if outcome else _NO_FACTS
            except Exception as error:
                if not log.setup.safety_net:
                    raise
                self.facts, log.broken["overview"] = _NO_FACTS, repr(error)[:200]
            self.outcome, self.lines = outcome, log.lines
            self.version += 1

    def _gather(self, log: Log, outcome: Outcome) -> ClusterFacts:
        if len(outcome.jobs) > 1:  # their ranks and metrics have nothing to do with each other
            return _NO_FACTS
        tree, count = log.tree, len(log.lines)
        begun_again = log.lines is not self.lines or len(tree.superseded) != self._earlier_runs
        if self._survey is None or begun_again:
            self._survey, self._earlier_runs = Survey(log.lines), len(tree.superseded)
        survey, clock = self._survey, clock_of(log.lines)
        tests = sum(tree.counts(ROOT))
        metrics, network = [], _NO_FACTS.network
        if tests <= MAX_TESTS:
            survey.catch_up()
            metrics = _metrics(log, survey)
            network = network_of(tree.speakers, survey.network)
        by_host = hosts.ranks_by_host(tree.speakers)
        found = [*anomalies.in_metrics(tree, metrics, clock.time), *network.anomalies()]
        found = [
            each._replace(ranks=each.ranks or tuple(r for h in each.hosts for r in by_host[h]))
            for each in sorted(found, key=lambda each: each.line)
        ]
        # In a suite of tests, each test has ranks of its own.
        is_suite = tests > max(len(tree.speakers.ranks()), 1)
        notes = [*skews(tree, metrics[0], clock), *clock.notes] if metrics else clock.notes
        size = _size(log, len(by_host))
        keeps_time = clock.is_steady or bool(size or metrics)
        return ClusterFacts(
            size=size,
            hosts=tuple(by_host.items()),
            states=() if is_suite else tuple(states_of(tree, outcome, count)),
            metrics=tuple(metrics),
            anomalies=tuple(found),
            network=network,
            clock_notes=tuple(notes) if keeps_time else (),
            to_exclude=_to_exclude(outcome, found, len(by_host)),
            duration=_duration(clock, metrics, count) if keeps_time else None,
            sampled=survey.sampled,
        )


_KEEPERS: WeakKeyDictionary[Log, FactKeeper] = WeakKeyDictionary()


def keeper_of(log: Log) -> FactKeeper:
    return _KEEPERS.get(log) or _KEEPERS.setdefault(log, FactKeeper())


def facts_of(log: Log) -> ClusterFacts:
    """Brought up to date. The viewer calls this in slices, and draws `known_facts` meanwhile."""
    keeper_of(log).update(log)
    return keeper_of(log).facts


def known_facts(log: Log) -> ClusterFacts:
    """The latest that have been worked out, which may be none yet."""
    keeper = keeper_of(log)
    return keeper.facts if keeper.lines is log.lines else _NO_FACTS


def shown_anomalies(query: Query) -> list[FoundAnomaly]:
    """Those whose lines pass the filter."""
    selection, found = query.selection, known_facts(query.log).anomalies
    return [each for each in found if selection is None or selection.has_line(each.line)]


def losses(query: Query) -> list[Series]:
    """Each job's main loss, also in a run or among many tests, where the facts have no metrics."""
    tree = query.tree
    metrics = list(facts_of(query.log).metrics)
    if query.is_run or sum(tree.counts(ROOT)) > MAX_TESTS:
        survey = Survey(tree.lines)
        survey.catch_up()
        survey.seek_the_rare(())
        by_job: defaultdict[tuple[int, ...], dict[int, list[Progress]]] = defaultdict(dict)
        for line, draws in survey.progress.items():
            job = query.job_of(tree.owner(line))
            by_job[tuple(job.groups) if job else ()][line] = draws
        readings = (readings_of(tree, progress) for progress in by_job.values())
        metrics = [metric for each in readings for metric in metrics_of(each, in_one_file=False)]
    return [metric for metric in metrics if metric.name == LOSS]


def _metrics(log: Log, survey: Survey) -> list[Series]:
    def gathered() -> list[Series]:
        in_one_file = len(log.lines.sources) - len(log.tree.superseded) == 1
        return metrics_of(readings_of(log.tree, survey.progress), in_one_file)

    metrics = gathered()
    spans = [
        Span(each.printed_as, each.low, each.high)
        for each in metrics
        if each.measure < Measure.QUALITY and each.low is not None and each.high is not None
    ]
    if survey.seek_the_rare(spans):
        metrics = gathered()
    if len(survey.progress) > 3 * MAX_PROGRESS_LINES:
        survey.forget_half(but={line for each in metrics for line in each.landmarks(_KEPT_POINTS)})
    return metrics


def _duration(clock: Clock, metrics: list[Series], count: int) -> float | None:
    """None where the stamps are only those of the start-up, or of the errors at the end."""
    start = metrics[0].readings[0].line if metrics else count // 10
    began = clock.is_steady or clock.stamped.start <= start or clock.time(start) is not None
    ends = clock.ends() if began and 2 * clock.stamped.stop >= count else None
    return round(ends[1] - ends[0], 3) or None if ends and clock.has_one_zone else None


def _size(log: Log, host_count: int) -> str:
    everyone = set(members_of(log.tree)) - {None}
    processes = [who for who in everyone if isinstance(who, str)]
    hosts = wording.plural(host_count, "host")
    if 0 < len(everyone) < host_count:  # most ranks never showed themselves
        return hosts
    if not everyone or len(processes) == 1:
        return ""
    # Where there are processes, any rank that is named is one of them.
    who = f"{len(processes):,} processes" if processes else wording.plural(len(everyone), "rank")
    return f"{who} on {hosts}" if host_count else who


def _to_exclude(outcome: Outcome, found: list[FoundAnomaly], host_count: int) -> tuple[str, ...]:
    blamed = [f.hosts for f in outcome.failures[:1] if hosts.points_at_the_machine(f, host_count)]
    odd = [each.hosts for each in found if each.kind != "nan"]
    named = next(filter(None, blamed + odd), ())
    # If all hosts are named, the fault lies elsewhere.
    return named if len(named) == 1 or len(named) < host_count else ()
