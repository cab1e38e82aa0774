"""`--json`. The long lists are written an entry at a time."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

import orjson

from logtui.model.status import STATUSES, Kind, Status
from logtui.model.tree import ROOT
from logtui.query.cluster.records import ClusterRecords
from logtui.query.comparing.changes import Change, against
from logtui.query.failures import digest
from logtui.query.query import Query
from logtui.query.records import Records
from logtui.query.runs import run_digest
from logtui.query.secrets.masking import Secrets

SCHEMA = 1


def render(query: Query, show_secrets: bool = False) -> Iterator[str]:
    secrets = Secrets(query, show_secrets)
    records, cluster = Records(query), ClusterRecords(query)
    yield _dump(secrets.record(_head(query)))[:-1] + ","
    lists = {
        "jobs": records.jobs(),
        "reasons": records.reasons(),
        **cluster.by_key(),
        "steps": records.steps(),
        "files": records.files(),
        "tests": records.tests(),
        "failures": records.failures(),
    }
    yield from _lists(lists, secrets)
    if query.baseline:
        for key, kind in (("changes", Kind.TEST), ("step_changes", Kind.STEP)):
            yield f',\n"{key}":{{'
            yield from _lists(_changes(query, kind), secrets)
            yield "}"
    yield f',\n"secrets_masked":{secrets.count}}}\n'


def _head(query: Query) -> dict[str, object]:
    tree = query.tree
    head: dict[str, object] = {
        "schema": SCHEMA,
        "verdict": query.verdict.value,
        "partial": query.log.partial,
        "lines": len(tree.lines),
        "duration": run_digest.duration(query),
        "counts": _by_label(tree.counts(ROOT)),
        "ranks": tree.speakers.ranks(),
        "backends": query.backends,
        "skip_reasons": [{"reason": r, "count": n} for r, n in digest.skip_reasons(query)],
        "config": query.log.setup.config_file,
        "notices": query.log.notices,
        "broken_parsers": list(query.log.broken),
    }
    if query.selection:
        head["filtered"] = {
            "lines": query.selection.shown,
            "counts": _by_label(query.shown_counts()),
        }
    return head


def _by_label(counts: list[int]) -> dict[str, int]:
    return {status.label: counts[status] for status in STATUSES if status}


def _changes(query: Query, kind: Kind) -> dict[str, Iterable[object]]:
    changes, records = against(query, kind), cache(Records)

    def entries(what: Change) -> Iterator[object]:
        for side, group in changes[what]:
            if kind is Kind.STEP:
                yield records(side).step(group)
            elif what is Change.FIXED and side is not query:  # now it is only counted
                yield replace(records(side).test(group), status=Status.PASSED.label, message=None)
            else:
                yield records(side).test(group)

    return {what.name.lower(): entries(what) for what in Change}


def _lists(lists: Mapping[str, Iterable[object]], secrets: Secrets) -> Iterator[str]:
    for number, (key, entries) in enumerate(lists.items()):
        yield f',\n"{key}":[' if number else f'\n"{key}":['
        for index, entry in enumerate(entries):
            yield (",\n" if index else "\n") + _dump(secrets.record(entry))
        yield "]"


def _dump(value: object) -> str:
    return orjson.dumps(value).decode()
