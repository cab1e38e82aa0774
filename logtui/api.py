"""`logtui.read`: the facts of `--json` as typed objects."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import fields, replace
from typing import Any

from logtui.loading.log import Log
from logtui.query.comparing.baseline import Baseline
from logtui.query.entries import Changes, Report
from logtui.query.query import Query
from logtui.query.records import facts
from logtui.query.secrets.masking import Secrets
from logtui.sources.opening import open_inputs

_Path = str | os.PathLike[str]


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
        found = facts(query, secrets := Secrets(query, show_secrets))
        report = Report(
            **{f.name: _whole(found[f.name]) for f in fields(Report) if f.name in found}
        )
        return replace(secrets.record(report), secrets_masked=secrets.count)


def _whole(fact: Any) -> Any:
    if isinstance(fact, dict) and "fixed" in fact:
        return Changes(**{key: list(entries) for key, entries in fact.items()})
    return list(fact) if isinstance(fact, Iterator) else fact
