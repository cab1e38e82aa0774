"""The facts of a distributed job as the records of `entries`."""

from collections.abc import Iterator
from typing import Any

from logtui.query import entries
from logtui.query.cluster import restarts
from logtui.query.cluster.facts import facts_of
from logtui.query.query import Query


class ClusterRecords:
    def __init__(self, query: Query) -> None:
        self._query, self._facts = query, facts_of(query.log)

    def by_key(self) -> dict[str, list[Any]]:
        """Under the names that they have in the JSON and in a `Report`."""
        return {
            "attempts": list(self._attempts()),
            "hosts": list(self._hosts()),
            "states": list(self._states()),
            "metrics": list(self._metrics()),
            "anomalies": list(self._anomalies()),
            "network": list(self._network()),
            "clock_notes": list(self._facts.clock_notes),
        }

    def _attempts(self) -> Iterator[entries.Attempt]:
        for attempt in restarts.attempts(self._query):
            source, line = self._query.place(attempt.lines.start)
            failure = attempt.failure
            yield entries.Attempt(
                status=attempt.verdict.value,
                source=source,
                line=line,
                step=attempt.step,
                message=failure.message if failure else None,
                ranks=list(failure.ranks) if failure else [],
                hosts=list(failure.hosts) if failure else [],
            )

    def _hosts(self) -> Iterator[entries.HostRanks]:
        return (entries.HostRanks(name, ranks) for name, ranks in self._facts.hosts)

    def _states(self) -> Iterator[entries.RankState]:
        for group in self._facts.states:
            source, line = (None, None) if group.line is None else self._query.place(group.line)
            yield entries.RankState(
                state=group.state,
                ranks=group.ranks,
                hosts=group.hosts,
                step=group.step,
                line=line,
                source=source,
                collective=group.collective or None,
                processes=group.processes,
            )

    def _metrics(self) -> Iterator[entries.Metric]:
        for m in self._facts.metrics:
            yield entries.Metric(m.name, m.first, m.last, m.low, m.high, len(m), m.printed_as)

    def _anomalies(self) -> Iterator[entries.Anomaly]:
        for each in self._facts.anomalies:
            source, line = self._query.place(each.line)
            ranks, hosts = list(each.ranks), list(each.hosts)
            yield entries.Anomaly(each.kind, line, source, ranks, hosts, each.message)

    def _network(self) -> Iterator[entries.NetworkSetting]:
        names = ("version", "transport", "nics", "channels")
        for name, variants in zip(names, self._facts.network, strict=True):
            yield from (entries.NetworkSetting(name, v.value, list(v.hosts)) for v in variants)
