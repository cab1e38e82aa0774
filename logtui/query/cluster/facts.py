"""All that the overview and the reports say of a distributed job, whatever the filter."""

from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from logtui.loading.log import Log
from logtui.model.lines import Lines
from logtui.model.outcome import Outcome
from logtui.model.tree import ROOT
from logtui.query.times.clock import Clock, clock_of

if TYPE_CHECKING:  # they are loaded only for a log that has such things
    from logtui.query.cluster.metrics import Series
    from logtui.query.cluster.network import Variant
    from logtui.query.cluster.states import RankGroup
    from logtui.query.cluster.survey import Survey

# A log with more tests is not a training job, and is not worth another pass.
MAX_TESTS = 100


class FoundAnomaly(NamedTuple):
    """`entries.Anomaly` is its public record."""

    kind: str
    line: int
    ranks: tuple[int, ...]
    hosts: tuple[str, ...]
    message: str
    metric: str = ""
    remark: str = ""  # the message, for beside that metric's sparkline


class ClusterFacts(NamedTuple):
    size: str = ""  # "1,024 ranks on 128 hosts"
    hosts: tuple[tuple[str, list[int]], ...] = ()
    states: tuple["RankGroup", ...] = ()
    metrics: tuple["Series", ...] = ()  # the main loss first
    anomalies: tuple[FoundAnomaly, ...] = ()  # in line order
    network: tuple["Variant", ...] = ()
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
        tree, count, clock = log.tree, len(log.lines), clock_of(log.lines)
        facts = ClusterFacts(hosts=tuple(tree.speakers.ranks_by_host().items()))
        if log.lines is not self.lines or len(tree.superseded) != self._earlier_runs:
            self._survey, self._earlier_runs = None, len(tree.superseded)
        if sum(tree.counts(ROOT)) <= MAX_TESTS:
            from logtui.query.cluster.survey import Survey

            self._survey = survey = (self._survey or Survey(log.lines)).catch_up()
            if survey.progress or survey.network or survey.sampled:
                from logtui.query.cluster.anomalies import with_survey

                facts = with_survey(facts, tree, survey, clock)
        blames_hosts = outcome.failures and outcome.failures[0].hosts
        if facts.hosts or blames_hosts or len(tree.speakers.processes) > 1:
            from logtui.query.cluster.states import with_ranks

            facts = with_ranks(facts, tree, outcome, count)
        if clock.is_steady or facts.size or facts.metrics:
            notes = (*facts.clock_notes, *clock.notes)
            facts = facts._replace(clock_notes=notes, duration=_duration(clock, facts, count))
        return facts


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


def _duration(clock: Clock, facts: ClusterFacts, count: int) -> float | None:
    """None where the stamps are only those of the start-up, or of the errors at the end."""
    start = facts.metrics[0].readings[0].line if facts.metrics else count // 10
    began = clock.is_steady or clock.stamped.start <= start or clock.time(start) is not None
    ends = clock.ends() if began and 2 * clock.stamped.stop >= count else None
    return round(ends[1] - ends[0], 3) or None if ends and clock.has_one_zone else None
