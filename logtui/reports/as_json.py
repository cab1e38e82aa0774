"""`--json`. The long lists are written a batch at a time."""

from collections.abc import Iterator
from itertools import islice

from logtui.query.query import Query
from logtui.query.records import by_label, facts
from logtui.query.secrets.masking import Secrets

SCHEMA = 1
_BATCH = 500


def render(query: Query, show_secrets: bool = False) -> Iterator[str]:
    found = facts(query, secrets := Secrets(query, show_secrets))
    if query.selection:
        counts = by_label(query.shown_counts())
        found["filtered"] = {"lines": query.selection.shown, "counts": counts}
    yield f'{{"schema":{SCHEMA}'
    for key, value in found.items():
        yield f',\n"{key}":'
        yield from _pieces(value, secrets)
    yield f',\n"secrets_masked":{secrets.count}}}\n'


def _pieces(value: object, secrets: Secrets) -> Iterator[str]:
    if isinstance(value, dict):
        yield "{"
        for index, (key, each) in enumerate(value.items()):
            yield f',"{key}":' if index else f'"{key}":'
            yield from _pieces(each, secrets)
        yield "}"
    elif isinstance(value, Iterator):
        yield "["
        for index, batch in enumerate(iter(lambda: list(islice(value, _BATCH)), [])):
            yield (",\n" if index else "\n") + secrets.json(batch)
        yield "]"
    else:
        yield secrets.json([value])
