"""`logtui.read`: the facts of `--json` as typed objects."""

import os
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace

from logtui.loading.log import Log
from logtui.model.status import STATUSES
from logtui.model.tree import ROOT
from logtui.query.cluster.records import ClusterRecords
from logtui.query.comparing.baseline import Baseline
from logtui.query.entries import (
    Anomaly,
    Attempt,
    Failure,
    File,
    HostRanks,
    Job,
    Metric,
    NetworkSetting,
    RankState,
    Reason,
    SeenBefore,
    Step,
    Test,
)
from logtui.query.query import Query
from logtui.query.records import Records
from logtui.query.secrets.masking import Secrets
from logtui.sources.base import InputError
from logtui.sources.opening import open_inputs

__all__ = [
    "Anomaly",
    "Attempt",
    "Failure",
    "File",
    "HostRanks",
    "InputError",
    "Job",
    "Metric",
    "NetworkSetting",
    "RankState",
    "Reason",
    "Report",
    "SeenBefore",
    "Step",
    "Test",
    "read",
]

_Path = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Report:
    verdict: str
    lines: int
    counts: dict[str, int]
    ranks: list[int]
    backends: list[str]
    steps: list[Step]
    files: list[File]
    tests: list[Test]
    failures: list[Failure]
    notices: list[str]
    partial: bool = False
    jobs: list[Job] = field(default_factory=list)
    reasons: list[Reason] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    hosts: list[HostRanks] = field(default_factory=list)
    states: list[RankState] = field(default_factory=list)
    metrics: list[Metric] = field(default_factory=list)
    anomalies: list[Anomaly] = field(default_factory=list)
    network: list[NetworkSetting] = field(default_factory=list)
    clock_notes: list[str] = field(default_factory=list)
    secrets_masked: int = 0


def read(
    path: _Path, *, against: _Path | Iterable[_Path] = (), show_secrets: bool = False
) -> Report:
    """Read a log, an archive or a folder of logs. Raises InputError if it cannot be read.

    `against` names earlier runs, as `--against` does. Secrets are masked, unless `show_secrets`.
    """
    earlier = [against] if isinstance(against, str | os.PathLike) else against
    with ExitStack() as cleanup:
        log, *others = (
            Log(cleanup.enter_context(closing(open_inputs([os.fspath(each)]))))
            for each in (path, *earlier)
        )
        log.load()
        query = Query(log, baseline=Baseline(*others).load_for(log) if others else None)
        records, counts = Records(query), query.tree.counts(ROOT)
        secrets = Secrets(query, show_secrets)
        report = Report(
            verdict=query.verdict.value,
            lines=len(query.log.lines),
            counts={status.label: counts[status] for status in STATUSES if status},
            ranks=query.tree.speakers.ranks(),
            backends=query.backends,
            steps=list(records.steps()),
            files=list(records.files()),
            tests=list(records.tests()),
            failures=list(records.failures()),
            notices=query.log.notices,
            partial=query.log.partial,
            jobs=list(records.jobs()),
            reasons=list(records.reasons()),
            secrets_masked=0,
            **ClusterRecords(query).by_key(),
        )
        return replace(secrets.record(report), secrets_masked=secrets.count)
