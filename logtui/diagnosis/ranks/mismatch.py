"""Sets the collectives that the ranks were running side by side, and finds the odd one out.

    ... Rank 0 is running collective: CollectiveFingerPrint(SequenceNumber=7, OpType=ALLREDUCE,
    TensorShape=[8], TensorDtypes=Float, TensorDeviceTypes=TensorOptions(..., device=cpu, ...)),
    but Rank 1 is running collective: CollectiveFingerPrint(...)

Older versions give the second one as a bare `REDUCE`, or only say that the speaker `is running
inconsistent collective`. A watchdog's `WorkNCCL(SeqNum=7, OpType=...)` is a fingerprint too.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from logtui.diagnosis.ranks.wording import name_ranks
from logtui.model.failure import Table
from logtui.model.slicing import paced
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import MAX_RANK

OPENING = "Detected mismatch between collectives"
# A message about a coalesced collective lists every tensor.
MAX_READ = 16_384
# Beyond this, the columns of a table no longer fit side by side.
MAX_COLUMNS = 4

_SIDE = lazy(r"Rank (\d{1,7}) is running (inconsistent )?collective: ")
_FIELDS = {
    "op": lazy(r"(?:OpType=|^(?=[A-Z_]{3}))([A-Z_]{1,40})"),
    "shape": lazy(r"TensorShape=(\[[^=]{0,200}\])"),
    "elements": lazy(r"NumelIn=(\d{1,20})"),
    "dtype": lazy(r"TensorDtypes=(\w[\w ]{0,100})"),
    "device": lazy(r"(?:\bdevice=|TensorDeviceTypes=(?!TensorOptions))(\w{1,20})"),
    "sequence number": lazy(r"(?:SequenceNumber|SeqNum)=(\d{1,20})"),
}

Fingerprint = tuple[str, ...]  # a value, or "", for each of _FIELDS


class Comparison(NamedTuple):
    odd: tuple[int, ...]  # the minority; with no majority, every rank
    majority: bool
    table: Table
    evidence: str


@lru_cache(256)  # most ranks were running the same
def fingerprint(text: str) -> Fingerprint:
    return tuple(match[1] if (match := field.search(text)) else "" for field in _FIELDS.values())


def messages(line: str) -> list[str]:
    """The mismatch messages on a line: ranks that share a terminal can print several."""
    return [OPENING + rest for rest in line[:MAX_READ].split(OPENING)[1:]]


def sides(message: str) -> dict[int, Fingerprint]:
    """What each rank that a message names was running."""
    _, *parts = _SIDE.split(message.partition("Collectives differ")[0])
    ranks, texts = parts[::3], parts[2::3]
    return {int(rank): fingerprint(text) for rank, text in zip(ranks, texts, strict=True)}


def separate(said: Iterable[dict[int, Fingerprint]]) -> list[tuple[int, dict[int, Fingerprint]]]:
    """Merge the messages about each collective, and give the index of the first of them.

    A message that contradicts those before it is about another collective.
    """
    collectives: list[tuple[int, dict[int, Fingerprint]]] = []
    last: dict[int, Fingerprint] = {}
    for index, message in enumerate(paced(said)):
        if not collectives or any(
            _differ(last.get(rank, new), new) for rank, new in message.items()
        ):
            last = {}
            collectives.append((index, last))
        for rank, new in message.items():
            old = last.get(rank, new)
            last[rank] = tuple(a or b for a, b in zip(old, new, strict=True))
    return collectives


def with_implied(running: dict[int, Fingerprint], message: str) -> dict[int, Fingerprint]:
    """A rank reports the lowest peer that differs from it, so the ranks below that one agree."""
    named = list(sides(message))
    if len(named) != 2 or named[1] > MAX_RANK:
        return running
    return dict.fromkeys(range(named[1]), running[named[0]]) | running


def compare(running: dict[int, Fingerprint]) -> Comparison | None:
    """None if the fingerprints show no difference."""
    camps: defaultdict[Fingerprint, list[int]] = defaultdict(list)
    fullest = sorted(running.items(), key=lambda item: (item[1].count(""), item[0]))
    for rank, own in paced(fullest):
        # A bare op belongs with the full fingerprints that it agrees with.
        known = [] if own in camps else list(camps)[:MAX_COLUMNS]
        camps[next((other for other in known if not _differ(own, other)), own)].append(rank)
    if len(camps) < 2:
        return None
    columns = sorted(camps.items(), key=lambda camp: (-len(camp[1]), min(camp[1])))
    majority = len(columns[0][1]) > len(columns[1][1])
    odd = sorted(rank for _, ranks in (columns[1:] if majority else columns) for rank in ranks)
    columns = columns[:MAX_COLUMNS]
    values = zip(_FIELDS, zip(*(own for own, _ in columns), strict=True), strict=True)
    rows = tuple((field, *(cell or "?" for cell in cells)) for field, cells in values if any(cells))
    marked = tuple(i for i, row in enumerate(rows) if len(set(row[1:]) - {"?"}) > 1)
    header = ("", *(name_ranks(ranks) for _, ranks in columns))
    differing = [rows[i] for i in marked]
    order = (2, 1) if majority else (1, 2)
    evidence = ", but ".join(
        f"{header[column]} ran " + " and ".join(f"{row[0]} {row[column]}" for row in differing)
        for column in order
    )
    return Comparison(tuple(odd), majority, Table(header, rows, marked), evidence)


def _differ(one: Fingerprint, other: Fingerprint) -> bool:
    return any(a and b and a != b for a, b in zip(one, other, strict=True))
