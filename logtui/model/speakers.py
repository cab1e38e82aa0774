"""Who printed each line, and through which communication library.

A speaker is a rank, or a process whose rank may be learnt later. Lines store their speaker's
number, so learning a rank changes one cell however many lines that process has printed.
A speaker with neither a rank nor a process is only a guess, and is to be shown as NOBODY is.
"""

import numpy as np
from numpy.typing import NDArray

from logtui.model.arrays import among
from logtui.model.containers import JournalDict, JournalList
from logtui.model.journal import Column, Journal

NOBODY = 0
NO_RANK = -1
BACKENDS = ("nccl", "rccl", "gloo", "mpi", "ucc", "ucx", "xccl")
_NARROW_SPEAKERS = 1 << 16


class Speakers:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self.of_line = Column(journal, np.uint16)  # widened if there are ever more speakers
        self.library_of_line = Column(journal, np.uint8)  # 0, or 1 + an index into BACKENDS
        self.processes = JournalList(journal, [""])  # by speaker: "host:pid", or "" for a bare rank
        self._rank = Column(journal, np.int32)  # by speaker: rank + 1
        self.hosts = JournalDict[int, str](journal)  # by speaker, where its own lines tell
        self.rank_hosts = JournalDict[int, str](journal)  # by rank, even one with no lines

    def reserve(self, lines: int) -> None:
        self.of_line.reserve(lines)
        self.library_of_line.reserve(lines)

    def add(self, rank: int = NO_RANK, process: str = "") -> int:
        speaker = len(self.processes)
        if speaker == _NARROW_SPEAKERS:
            self.of_line.widen(np.int32)
        list.append(self.processes, process)
        self._journal.on_rollback(self._forget, speaker)
        self._rank.reserve(speaker + 1)
        self.learn(speaker, rank)
        return speaker

    def _forget(self, speaker: int) -> None:
        """Another source may have added speakers since, and they keep their numbers."""
        list.__setitem__(self.processes, speaker, "")
        if speaker == len(self.processes) - 1:
            list.pop(self.processes)

    def learn(self, speaker: int, rank: int) -> None:
        self._rank.put(speaker, rank + 1)

    def name(self, speaker: int, process: str) -> None:
        self.processes[speaker] = process

    def is_known(self, speaker: int) -> bool:
        return bool(self._rank.cells[speaker] or self.processes[speaker])

    def rank(self, speaker: int) -> int:
        return int(self._rank.cells[speaker]) - 1

    def rank_by_speaker(self) -> NDArray[np.int32]:
        ranks: NDArray[np.int32] = self._rank.array[: len(self.processes)] - 1
        return ranks

    def among(self, picked: frozenset[int | str]) -> NDArray[np.bool_]:
        """By speaker, whether it is one of these ranks or "host:pid" names."""
        chosen = among(self.rank_by_speaker(), [rank for rank in picked if isinstance(rank, int)])
        if any(isinstance(process, str) for process in picked):
            chosen |= np.array([process in picked for process in self.processes])
        chosen[NOBODY] = NO_RANK in picked
        return chosen

    def host(self, speaker: int) -> str:
        return self.hosts.get(speaker) or self.rank_hosts.get(self.rank(speaker), "")

    def ranks_by_host(self) -> dict[str, list[int]]:
        hosts: dict[str, list[int]] = {host: [] for host in self.hosts.values()}
        for rank, host in sorted(self.rank_hosts.items()):
            hosts.setdefault(host, []).append(rank)
        return dict(sorted(hosts.items()))

    def rank_of_line(self, line: int) -> int:
        return self.rank(self.of_line.cells[line])

    def ranks(self) -> list[int]:
        """Every rank that the log shows to exist."""
        return sorted(set(self.rank_by_speaker().tolist()) - {NO_RANK})
