"""The job's hosts: their ranks, how to name some of them, and how to filter by them."""

import re
import shlex
from collections.abc import Collection
from fnmatch import fnmatchcase

import numpy as np

from logtui.loading.log import Log
from logtui.model import kinds
from logtui.model.failure import FailureLine
from logtui.model.speakers import Speakers
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.tags import short_host
from logtui.query import wording
from logtui.query.filtering.conditions import Mask, OfSpeakers

_MAX_NAMED = 2
_MAX_LISTED = 6
_MAX_IN_RANGE = 100_000
# Failures that another host would not have had.
_OF_THE_MACHINE = {kinds.NODE_FAILURE, kinds.NETWORK_ERROR}
_HANGS = {kinds.TIMEOUT, kinds.STUCK, kinds.STORE_TIMEOUT, kinds.ABSENT, kinds.BARRIER, kinds.STALL}
_HARDWARE = lazy(
    r"(?i)\b(?:ECC|Xid|NVLink|uncorrectable|fallen off the bus|GPU is lost|hardware|infiniband"
    r"|no CUDA-capable device|busy or unavailable|CUDA unknown error|driver initiali[sz]ation)\b"
)


def ranks_by_host(speakers: Speakers) -> dict[str, list[int]]:
    hosts: dict[str, list[int]] = {host: [] for host in speakers.hosts.values()}
    for rank, host in sorted(speakers.rank_hosts.items()):
        hosts.setdefault(host, []).append(rank)
    return dict(sorted(hosts.items()))


def name_hosts(hosts: Collection[str]) -> str:
    return ", ".join(hosts) if len(hosts) <= _MAX_NAMED else wording.plural(len(hosts), "host")


def points_at_the_machine(failure: FailureLine, host_count: int) -> bool:
    """A hang makes a host suspect only beside others that did not hang."""
    if failure.kind in _HANGS and host_count > 1:
        return True
    return failure.kind in _OF_THE_MACHINE or bool(_HARDWARE.search(failure.message))


def exclusion(hosts: Collection[str]) -> str:
    """Slurm's flag, safe to paste into a shell."""
    return f"--exclude={shlex.quote(','.join(sorted(hosts)))}" if hosts else ""


class OnHosts(OfSpeakers):
    """`oak2,oak5`; also `oak*`, and Slurm's `oak[01-04,07]`."""

    def __init__(self, text: str) -> None:
        self.words = re.findall(r"(?:\[[^\]]*\]|[^,\s])+", text)
        if not self.words:
            raise ValueError("name at least one host")
        names = [short_host(name).lower() for word in self.words for name in _expanded(word)]
        self._names = set(names)
        self._globs = [name for name in names if "*" in name or "?" in name]

    def has(self, host: str) -> bool:
        host = host.lower()
        return bool(host) and (
            host in self._names or any(fnmatchcase(host, g) for g in self._globs)
        )

    def describe(self) -> str:
        return f"host {wording.shorten(','.join(self.words), 40)}"

    def speakers(self, speakers: Speakers) -> Mask:
        chosen = set(filter(self.has, ranks_by_host(speakers)))
        return np.array([speakers.host(s) in chosen for s in range(len(speakers.processes))])

    def blames(self, failure: FailureLine) -> bool:
        return any(map(self.has, failure.hosts))

    def why_empty(self, log: Log) -> str:
        return self.lacking(ranks_by_host(log.tree.speakers))

    def lacking(self, known: Collection[str]) -> str:
        if any(map(self.has, hosts := list(known))):
            return ""
        listed = ", ".join(hosts[:_MAX_LISTED]) + (", …" if len(hosts) > _MAX_LISTED else "")
        return f"no {self.describe()} in this log; it {f'has {listed}' if hosts else 'names none'}"


def _expanded(word: str) -> list[str]:
    found = re.fullmatch(r"([^\[\]]*)\[([^\[\]]*)\]([^\[\]]*)", word)
    if not found:
        return [word]
    names: list[str] = []
    for part in found[2].split(","):
        ends = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
        numbers = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else range(0)
        if not ends or not 0 < len(numbers) <= _MAX_IN_RANGE - len(names):
            raise ValueError(f"{word!r} is not a list of hosts such as gpu[01-04,07]")
        names += (f"{found[1]}{number:0{len(ends[1])}}{found[3]}" for number in numbers)
    return names
