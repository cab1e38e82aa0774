"""`--json`. The long lists are written an entry at a time."""

import dataclasses
from collections.abc import Iterable, Iterator

import orjson

from logtui.model.status import STATUSES, Kind, Status
from logtui.model.tree import ROOT
from logtui.query.cluster.records import ClusterRecords
from logtui.query.comparing.changes import against
from logtui.query.failures import digest
from logtui.query.query import Query
from logtui.query.records import Records
from logtui.query.runs import run_digest

SCHEMA = 1
_CHANGES = ("newly_failing", "fixed", "still_failing", "added", "removed", "slower")


def render(query: Query) -> Iterator[str]:
    records, cluster = Records(query), ClusterRecords(query)
    yield _dump(_head(query))[:-1]
    yield from _list(',\n"jobs"', records.jobs())
    yield from _list(',\n"reasons"', records.reasons())
    for key, entries in cluster.by_key().items():
        yield from _list(f',\n"{key}"', entries)
    yield from _list(',\n"steps"', records.steps())
    yield from _list(',\n"files"', records.files())
    yield from _list(',\n"tests"', records.tests())
    yield from _list(',\n"failures"', records.failures())
    if query.baseline:
        yield from _changes("changes", query, Kind.TEST)
        yield from _changes("step_changes", query, Kind.STEP)
    yield "}\n"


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


def _changes(key: str, query: Query, kind: Kind) -> Iterator[str]:
    changes, old = against(query, kind)
    ours, theirs = Records(query), Records(old)
    yield f',\n"{key}":{{'
    for index, name in enumerate(_CHANGES):
        records = theirs if name == "removed" else ours
        entries = list(
            map(records.test if kind is Kind.TEST else records.step, getattr(changes, name))
        )
        if name == "fixed":
            passed = Status.PASSED.label
            quiet = map(theirs.test, changes.gone_quiet)
            entries += (dataclasses.replace(test, status=passed, message=None) for test in quiet)
        yield from _list(f'{"," * bool(index)}\n"{name}"', entries)
    yield "}"


def _list(key: str, entries: Iterable[object]) -> Iterator[str]:
    yield f"{key}:["
    for index, entry in enumerate(entries):
        yield (",\n" if index else "\n") + _dump(entry)
    yield "]"


def _dump(value: object) -> str:
    return orjson.dumps(value).decode()
