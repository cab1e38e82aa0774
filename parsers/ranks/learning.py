"""Works out the ranks of the speakers whose own prefixes state none.

In order of trust, a rank comes from the speaker's (host, pid), from its local rank under torchrun,
from its launcher's label, or from c10d's `[Rank 3]`. What is learnt of a pid inside a test holds
for that test alone.
"""

from collections import defaultdict
from enum import Enum, auto
from functools import cache, partial

import numpy as np

from logtui.model.arrays import among
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind
from logtui.model.tree import ROOT, Tree
from logtui.parsers.ranks.attribution import Ranks
from logtui.parsers.ranks.label_counts import Labels
from logtui.parsers.ranks.ranks_by_pid import Directory, RankClaim, only
from logtui.parsers.text.tags import NUMBERED, Style, Tag

# A rank, or NO_RANK and what to call the process instead.
Identity = tuple[int, str]
_UNKNOWN = (NO_RANK, "")


class Evidence(Enum):
    AGENT = auto()  # torchrun or DeepSpeed, which start several workers on each node
    LAUNCHER = auto()  # any launcher's report on a rank
    SLURM = auto()
    PDSH = auto()
    NUMBERING = auto()  # lines are numbered by `ctest -V`, or as the frames of a backtrace


def learn(ranks: Ranks, claims: list[tuple[int, RankClaim]], evidence: set[Evidence]) -> None:
    """`claims` come with the lines that make them."""
    tags, speakers = ranks.roster.tags, ranks.tree.speakers
    processes = _Processes(ranks, claims)
    learnt = {
        speaker: tag._replace(rank=processes.rank(ROOT, tag)) if tag.rank == NO_RANK else tag
        for speaker, tag in tags.items()
    }
    workers = _Workers(list(learnt.values()), evidence)
    labels = _Labelled(list(learnt.values()), ranks.labels, evidence)
    subgroups = any(NO_RANK != tag.hint != tag.rank != NO_RANK for tag in learnt.values())
    for speaker, tag in learnt.items():
        if tags[speaker].rank != NO_RANK:
            continue
        guesses = (
            (tag.rank, ""),
            workers.identity(tag),
            labels.identity(tag),
            (NO_RANK if subgroups else tag.hint, ""),
        )
        if (rank := next((r for r, _ in guesses if r != NO_RANK), NO_RANK)) != NO_RANK:
            speakers.learn(speaker, rank)
        elif not tag.host and (name := next((n for _, n in guesses if n), "")):
            speakers.name(speaker, name)
    processes.apply_to_tests()


def enclosing_try(tree: Tree, group: int) -> int:
    """The attempt or test that a group is in, or ROOT."""
    return next((g for g in tree.path(group) if tree.kind(g) in (Kind.TEST, Kind.ATTEMPT)), ROOT)


class _Processes:
    """A directory of pids for each test, and one, under ROOT, for the rest of the log."""

    def __init__(self, ranks: Ranks, claims: list[tuple[int, RankClaim]]) -> None:
        self._ranks, tree, tags = ranks, ranks.tree, ranks.roster.tags
        test_of = cache(partial(enclosing_try, tree))
        wanted = {tag.pid for tag in tags.values() if tag.pid and tag.rank == NO_RANK}
        told_apart = ranks.started.pids.array[: ranks.scope.setup.max_started]
        started = np.flatnonzero(among(told_apart, wanted))
        rows = zip(*(column.array[started].tolist() for column in ranks.started), strict=True)
        claims = [*claims, *((line, RankClaim("", pid, rank)) for line, rank, pid in rows)]
        made: defaultdict[int, list[RankClaim]] = defaultdict(list)
        for line, claim in claims:
            made[test_of(tree.owner(line))].append(claim)

        claimed = {claim.pid for _, claim in claims}
        claimed |= {tag.pid for tag in tags.values() if tag.rank != NO_RANK}
        wanted &= claimed
        involved = [speaker for speaker, tag in tags.items() if tag.pid in wanted]
        self._lines = self._inverse = np.zeros(0, np.intp)
        self._pairs = [(ROOT, speaker) for speaker in involved]  # (test, speaker) that occur
        if involved and any(tree.counts(ranks.scope.root)):
            of_line = tree.speakers.of_line.array
            found = among(of_line[ranks.first : ranks.pids_kept_until], involved)
            self._lines = lines = np.flatnonzero(found) + ranks.first
            packed = tree.owners.array[lines].astype(np.int64) << 32 | of_line[lines]
            packed, self._inverse = np.unique(packed, return_inverse=True)
            self._pairs = [(test_of(pair >> 32), pair & 0xFFFFFFFF) for pair in packed.tolist()]

        hosts: defaultdict[int, list[tuple[str, int]]] = defaultdict(list)
        for test, speaker in self._pairs:
            tag = tags[speaker]
            hosts[test].append((tag.host, tag.pid))
            if tag.rank != NO_RANK:
                made[test].append(RankClaim(tag.host, tag.pid, tag.rank))
        hosts[ROOT] = [host for found_in in list(hosts.values()) for host in found_in]
        # If rank 9 is stated anywhere, an NCCL communicator of 8 ranks is only a subgroup.
        made[ROOT].append(RankClaim("", 0, max(tag.rank for tag in tags.values())))
        self._directories = {test: Directory(made[test], hosts[test]) for test in made}

    def rank(self, test: int, tag: Tag) -> int:
        directory = self._directories.get(test)
        return directory.rank(tag.host, tag.pid) if directory and tag.pid else NO_RANK

    def apply_to_tests(self) -> None:
        roster = self._ranks.roster
        for directory in self._directories.values():
            for rank in directory.ranks:
                roster.speaker(Tag(rank))
        if len(self._lines):
            speakers = []
            for test, speaker in self._pairs:
                tag = roster.tags[speaker]
                rank = self.rank(test, tag) if test != ROOT and tag.rank == NO_RANK else NO_RANK
                speakers.append(roster.speaker(tag._replace(rank=rank)) if rank >= 0 else speaker)
            self._ranks.tree.speakers.of_line.fill(self._lines, np.array(speakers)[self._inverse])


class _Workers:
    """torchrun's local ranks. On each node they differ from the global ranks by one offset."""

    def __init__(self, tags: list[Tag], evidence: set[Evidence]) -> None:
        self._offsets: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        self._roles = {"default"}
        nodes = set()
        for tag in tags:
            if tag.local == NO_RANK:
                continue
            if tag.rank != NO_RANK:
                self._offsets[tag.label, tag.role].add(tag.rank - tag.local)
            # `[step1]:` has the same shape.
            if tag.rank != NO_RANK or tag.pid or (not tag.local and Evidence.AGENT in evidence):
                self._roles.add(tag.role)
            nodes.add((tag.label, tag.role))
        labels = {label for label, role in nodes if role in self._roles}
        self._one_node = len(labels) <= 1 and len(self._roles) <= 2

    def identity(self, tag: Tag) -> Identity:
        if tag.local == NO_RANK or tag.role not in self._roles:
            return _UNKNOWN
        offsets = self._offsets.get((tag.label, tag.role))
        if not offsets and self._one_node:
            offsets = self._offsets.get((tag.label, "default"), {0})
        if offsets and (offset := only(offsets)) >= 0:
            return tag.local + offset, ""
        return NO_RANK, f"{_label_name(tag)}:{tag.role}{tag.local}".lstrip(":")


class _Labelled:
    """The tasks, pods, services and nodes. Each may hold one rank, or many."""

    def __init__(self, tags: list[Tag], counts: Labels, evidence: set[Evidence]) -> None:
        self._ranks: defaultdict[Style, dict[str, set[int]]] = defaultdict(dict)
        self._stacked: set[tuple[Style, str]] = set()  # seen with another prefix after them
        crowded = Evidence.AGENT in evidence
        for tag in tags:
            if tag.style:
                ranks = self._ranks[tag.style].setdefault(tag.label, set())
                ranks |= {tag.rank} - {NO_RANK}
                crowded |= tag.role == "default"
                if tag.rank != NO_RANK or tag.pid or tag.role == "default":
                    self._stacked.add((tag.style, tag.label))
        self._believed = {s for s in self._ranks if self._is_believed(s, counts, evidence)}
        self._one_each = {s for s in self._ranks if self._has_one_each(s, crowded)}
        self._in_order = {
            style
            for style in self._one_each.intersection(NUMBERED)
            if all(ranks <= {int(label)} for label, ranks in self._ranks[style].items())
        }

    def _is_believed(self, style: Style, counts: Labels, evidence: set[Evidence]) -> bool:
        if style is Style.NODE:
            return Evidence.PDSH in evidence and counts.widespread(style)
        if style is Style.SRUN and Evidence.NUMBERING in evidence:
            return False
        if style in (Style.POD, Style.SHARD) or any(
            style is stacked for stacked, _ in self._stacked
        ):
            return True
        labels = self._ranks[style]
        return counts.widespread(style) and (
            style in (Style.SERVICE, Style.PALS)
            or (style is Style.SRUN and Evidence.SLURM in evidence)
            or (counts.disordered(style) and "0" in labels and len(labels) > 1)
        )

    def _has_one_each(self, style: Style, crowded: bool) -> bool:
        labels = self._ranks[style]
        known = [only(ranks) for ranks in labels.values() if ranks]
        if NO_RANK in known:
            return False
        return not (crowded or style is Style.NODE) or len(labels) > max(known, default=0) > 0

    def identity(self, tag: Tag) -> Identity:
        vouched = tag.style is Style.NODE and (tag.style, tag.label) in self._stacked
        if tag.style not in self._believed and not vouched:
            return _UNKNOWN
        if tag.style in self._in_order:
            return int(tag.label), ""
        one_each = tag.style in self._one_each
        return only(self._ranks[tag.style][tag.label]) if one_each else NO_RANK, _label_name(tag)


def _label_name(tag: Tag) -> str:
    return f"task:{tag.label}" if tag.style in NUMBERED else tag.label
