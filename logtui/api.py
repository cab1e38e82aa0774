"""`logtui.read`: the facts of `--json` as typed objects."""

import os
from contextlib import closing
from dataclasses import dataclass

from logtui.log import Log
from logtui.model.status import STATUSES
from logtui.model.tree import ROOT
from logtui.query.entries import Failure, File, Step, Test
from logtui.query.query import Query
from logtui.query.records import Records
from logtui.sources.base import InputError
from logtui.sources.opening import open_inputs

__all__ = ["Failure", "File", "InputError", "Report", "Step", "Test", "read"]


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


def read(path: str | os.PathLike[str]) -> Report:
    """Read a log, an archive or a folder of logs. Raises InputError if it cannot be read."""
    with closing(open_inputs([os.fspath(path)])) as inputs:
        query = Query(Log(inputs).load())
        records, counts = Records(query), query.tree.counts(ROOT)
        return Report(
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
        )
