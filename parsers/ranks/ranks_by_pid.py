"""The rank of each (host, pid), from claims that may be partial or at odds."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from logtui.model.speakers import NO_RANK

# Ray and vLLM leave out the host that the driver is on.
NO_HOST = ("", "local")
_ANY_HOST = "*"


class RankClaim(NamedTuple):
    host: str  # or ""
    pid: int
    rank: int
    size: int = 0  # of the NCCL communicator that the rank is in; 0 for a global rank


class Directory:
    def __init__(self, claims: Collection[RankClaim], hosts: Iterable[tuple[str, int]]) -> None:
        """`hosts` are the (host, pid) that printed something: containers all use the same pids."""
        self._hosts: defaultdict[int, set[str]] = defaultdict(set)
        for host, pid in hosts:
            if host not in NO_HOST:
                self._hosts[pid].add(host)
        stated = [claim for claim in claims if not claim.size]
        worldwide = _in_the_world(claims, max((claim.rank for claim in stated), default=0))
        self.ranks = {claim.rank for claim in worldwide}
        self._tiers = [_by_pid(stated), _by_pid(worldwide)]

    def rank(self, host: str, pid: int) -> int:
        for tier in self._tiers:
            by_host = tier.get(pid, {})
            if host in NO_HOST:
                ranks = by_host.get("") or by_host.get(_ANY_HOST, set())
            else:
                ranks = by_host.get(host, set())
                if not ranks and len(self._hosts[pid]) == 1:
                    ranks = by_host.get("", ranks)
            if ranks:
                return only(ranks)
        return NO_RANK


def only(ranks: Collection[int]) -> int:
    return next(iter(ranks)) if len(ranks) == 1 else NO_RANK


def _in_the_world(claims: Collection[RankClaim], highest_rank: int) -> list[RankClaim]:
    """NCCL's claims, less those of subgroups: sizes that some process outgrows."""
    largest: defaultdict[tuple[str, int], int] = defaultdict(int)
    for host, pid, _, size in claims:
        largest[host, pid] = max(largest[host, pid], size)
    subgroups = {size for host, pid, _, size in claims if size < largest[host, pid]}
    return [claim for claim in claims if claim.size > highest_rank and claim.size not in subgroups]


def _by_pid(claims: list[RankClaim]) -> dict[int, dict[str, set[int]]]:
    found: dict[int, dict[str, set[int]]] = {}
    for host, pid, rank, _ in claims:
        for key in ("" if host in NO_HOST else host, _ANY_HOST):
            found.setdefault(pid, {}).setdefault(key, set()).add(rank)
    return found
