"""The facts of a distributed job as the records of `entries`."""

from typing import Any

from logtui.model.outcome import AttemptResult
from logtui.query import entries
from logtui.query.cluster import restarts
from logtui.query.cluster.anomalies import FoundAnomaly
from logtui.query.cluster.facts import facts_of
from logtui.query.cluster.states import RankGroup
from logtui.query.query import Query


def cluster_records(query: Query) -> dict[str, list[Any]]:
    """Under the names that they have in the JSON and in a `Report`."""
    facts = facts_of(query.log)
    network = zip(("version", "transport", "nics", "channels"), facts.network, strict=True)
    return {
        "attempts": [_attempt(query, each) for each in restarts.attempts(query)],
        "hosts": [entries.HostRanks(name, ranks) for name, ranks in facts.hosts],
        "states": [_state(query, group) for group in facts.states],
        "metrics": [
            entries.Metric(m.name, m.first, m.last, m.low, m.high, len(m), m.printed_as)
            for m in facts.metrics
        ],
        "anomalies": [_anomaly(query, each) for each in facts.anomalies],
        "network": [
            entries.NetworkSetting(name, each.value, list(each.hosts))
            for name, variants in network
            for each in variants
        ],
        "clock_notes": list(facts.clock_notes),
    }


def _attempt(query: Query, attempt: AttemptResult) -> entries.Attempt:
    source, line = query.place(attempt.lines.start)
    failure = attempt.failure
    message = failure.message if failure else None
    ranks, hosts = (list(failure.ranks), list(failure.hosts)) if failure else ([], [])
    return entries.Attempt(attempt.verdict.value, source, line, attempt.step, message, ranks, hosts)


def _state(query: Query, group: RankGroup) -> entries.RankState:
    source, line = (None, None) if group.line is None else query.place(group.line)
    collective = group.collective or None
    return entries.RankState(
        group.state, group.ranks, group.hosts, group.step, line, source, collective, group.processes
    )


def _anomaly(query: Query, odd: FoundAnomaly) -> entries.Anomaly:
    source, line = query.place(odd.line)
    return entries.Anomaly(odd.kind, line, source, list(odd.ranks), list(odd.hosts), odd.message)
