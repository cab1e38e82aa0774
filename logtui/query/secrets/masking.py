"""Masks the secrets in one report, and counts them. Mask first, and shorten afterwards.

Parsers and the diagnosis have already cut long messages, perhaps through a secret, and half of a
secret has no known shape. So the ends of such a text are looked up in the lines that it came from.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, TypeVar, cast

import orjson

from logtui.model.status import Kind
from logtui.parsers.text.patterns import lazy
from logtui.query import wording
from logtui.query.query import Query
from logtui.query.secrets.shapes import Span, masked, may_hold_secret, secrets_in

# No parser cuts a text shorter than this without an ellipsis.
_SHORTEST_CUT = 60
# So many characters at an end of a text are enough to find it in the log.
_ANCHOR = 16
# A message's parts are sought at least this many lines above and below its line.
_REACH = 128
# An RSA key of 8,192 bits has 100 lines.
_KEY_LINES = 200
# No report shows more of either end of a line, and one can be megabytes long.
_END = 25_000

_UNCUT = lazy(r"[^…→“”\s](?:[^…→“”\s]|\s++(?![…→“”]|$))*+")
_KEY_LINE = lazy(r"(?<![\w+/])([A-Za-z0-9+/]++={0,2}+)(?:\\n)?+[\s\"',]{0,9}+$")
_KEY_EDGE = lazy(rb"-----(BEGIN|END) [A-Z ]{0,30}PRIVATE KEY")
_SHORTEST_KEY_LINE = 40  # but for the last

_Value = TypeVar("_Value")
_Found = tuple[int, int, str]  # where in a text, and the whole secret


class Secrets:
    def __init__(self, query: Query, show: bool = False) -> None:
        self._query, self._show = query, show
        self._masked: set[str] = set()
        self._around = lru_cache(16)(self._lines_with_secrets)
        self._key_edges = lru_cache(16)(self._find_key_edges)

    @property
    def count(self) -> int:
        """How many different ones have been masked so far."""
        return len(self._masked)

    @property
    def note(self) -> str:
        return f"{wording.plural(self.count, 'secret')} masked" if self.count else ""

    def mask(self, text: str, line: int | None = None) -> str:
        """Give the `line` of a text that was cut, unless it is a failure's or a step's own."""
        line = self._line_of.get(text, line)
        return self._without(text, () if line is None else self._halves(text, line))

    def line(self, line: int, whole: bool = False) -> str:
        """A line of the log. One of a private key is known only by the lines around it."""
        text = self._query.log.lines.text(line)
        text = text if whole else _ends(text)
        return self._without(text, self._key_line(line, text))

    def lines(self, lines: Sequence[int]) -> list[str]:
        """As `line`, but sifted at once."""
        texts = [_ends(self._query.log.lines.text(line)) for line in lines]
        near_a_key = any(map(self._key_edges, {line // _REACH for line in lines}))
        is_suspect = near_a_key or may_hold_secret("\n".join(texts).encode(errors="replace"))
        return list(map(self.line, lines)) if is_suspect else texts

    def json(self, records: Sequence[object]) -> str:
        """One on each line. Millions may come, so many are sifted at once."""
        data = b",\n".join(rows := list(map(orjson.dumps, records)))
        if self._suspect(data):
            data = b",\n".join(map(self._json_row, rows))
        return data.decode()

    def record(self, record: _Value) -> _Value:
        """A dataclass, list or dict, with every text in it masked."""
        return cast("_Value", self._walk(record)) if self._suspect(orjson.dumps(record)) else record

    def _json_row(self, row: bytes) -> bytes:
        return orjson.dumps(self._walk(orjson.loads(row))) if self._suspect(row) else row

    def _suspect(self, data: bytes) -> bool:
        return not self._show and (self._sources_hold_secrets or may_hold_secret(data))

    def _walk(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.mask(value)
        if isinstance(value, list):
            return list(map(self.record, value))
        if isinstance(value, dict):
            return {key: self._walk(each) for key, each in value.items()}
        if hasattr(value, "__dataclass_fields__"):
            return type(value)(*(self._walk(getattr(value, f.name)) for f in fields(value)))
        return value

    def _without(self, text: str, others: Iterable[_Found]) -> str:
        """`others` are the secrets that the text alone does not show."""
        if self._show:
            return text
        found, done = [(low, high, text[low:high]) for low, high in secrets_in(text)], 0
        found += others
        if not found:
            return text
        for start, stop, secret in sorted(found, key=lambda each: (each[0], -len(each[2]))):
            if start >= done:  # and not another view of the last one
                self._masked.add(secret)
            done = max(done, stop)
        return masked(text, [(start, stop) for start, stop, _ in found])

    def _halves(self, text: str, line: int) -> Iterator[_Found]:
        source, spans = self._around(line // _REACH)
        for part in _UNCUT.finditer(text) if spans else ():
            first, last = part.span()
            anchors = {first: part[0][:_ANCHOR], max(last - _ANCHOR, first): part[0][-_ANCHOR:]}
            shifts = [at - place for at in anchors for place in _places(anchors[at], source)]
            for shift, (low, high) in product(shifts, spans):
                start, stop = max(low + shift, first), min(high + shift, last)
                if start < stop and text[start:stop] == source[start - shift : stop - shift]:
                    yield start, stop, source[low:high]

    @cached_property
    def _line_of(self) -> dict[str, int]:
        """The texts that may have been cut, and where each came from."""
        tree = self._query.tree
        texts = [(tree.name(step), tree.first(step)) for step in tree.of_kind(Kind.STEP).tolist()]
        of_attempts = tree.candidates if tree.attempts else ()
        for failure in (*of_attempts, *self._query.all_failures):
            texts += [(failure.message, failure.line), (failure.evidence, failure.line)]
        return {text: line for text, line in texts if self._may_be_cut(text, line)}

    def _may_be_cut(self, text: str, line: int) -> bool:
        if "…" in text or len(text) < _SHORTEST_CUT:
            return "…" in text
        return not self._query.log.lines.text(line).rstrip().endswith(text[-_ANCHOR:])

    @cached_property
    def _sources_hold_secrets(self) -> bool:
        windows = sorted({line // _REACH for line in self._line_of.values()})
        return any(self._around(window)[1] for window in windows)

    def _lines_with_secrets(self, window: int) -> tuple[str, list[Span]]:
        """As one text, with the places of the secrets in it."""
        texts = self._query.log.lines.texts(max(window - 1, 0) * _REACH, (window + 2) * _REACH)
        source, spans = "", list[Span]()
        for text in dict.fromkeys(map(_ends, texts)):
            if found := secrets_in(text):
                spans += ((len(source) + start, len(source) + stop) for start, stop in found)
                source += text + "\n"
        return source, spans

    def _key_line(self, line: int, text: str) -> Iterator[_Found]:
        edges = self._key_edges(line // _REACH)
        above = [(at, edge) for at, edge in edges if line - _KEY_LINES <= at < line]
        if above and above[-1][1] == b"BEGIN" and (found := _KEY_LINE.search(text)):
            is_last = any(at == line + 1 for at, _ in edges)
            if is_last or len(found[1]) >= _SHORTEST_KEY_LINE:
                yield *found.span(1), f"the key at {above[-1][0]}"

    def _find_key_edges(self, window: int) -> list[tuple[int, bytes]]:
        """The lines in and above a window at which a private key begins or ends, and which."""
        start = max(window * _REACH - _KEY_LINES, 0)
        raws = enumerate(self._query.log.lines.raws(start, (window + 1) * _REACH + 1), start)
        return [(at, edge) for at, raw in raws if b"KEY" in raw for edge in _KEY_EDGE.findall(raw)]


def _ends(text: str) -> str:
    """Cut between words, so that no half of a secret is left."""
    if len(text) <= 2 * _END:
        return text
    head, tail = text[:_END], text[-_END:]
    return f"{head.rpartition(' ')[0] or head} … {tail.partition(' ')[2] or tail}"


def _places(anchor: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(anchor, at + 1)) >= 0:
        yield at
