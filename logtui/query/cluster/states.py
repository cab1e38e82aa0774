"""Ranks by state: how each ended, how far it got, and which hosts are to be avoided."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logtui.loading.folding import MAX_BLOCKS_PER_CHUNK
from logtui.model import kinds
from logtui.model.arrays import distinct, slices
from logtui.model.failure import FailureLine, Role
from logtui.model.outcome import Outcome
from logtui.model.slicing import paced, pause
from logtui.model.speakers import NO_RANK, Speakers
from logtui.model.status import Kind, Verdict
from logtui.model.tree import ROOT, Tree
from logtui.parsers.engine.chunk import Chunk
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.progress import Progress
from logtui.query import wording
from logtui.query.cluster.facts import ClusterFacts
from logtui.query.cluster.survey import PROGRESS, read_draws
from logtui.query.scanning import chunks
from logtui.query.times.clock import Clock

Who = int | str  # a rank, or a process whose rank is not known

FAILED, SILENT, BEHIND, FINISHED, NO_ERROR = "failed", "silent", "behind", "finished", "no error"
_OF_CAUSES = {
    **dict.fromkeys((kinds.ABSENT, kinds.BARRIER, kinds.STALL), SILENT),
    **dict.fromkeys((kinds.KILLED, kinds.OOM_KILL), "killed"),
}
_OF_SYMPTOMS = {
    **dict.fromkeys((kinds.TIMEOUT, kinds.STORE_TIMEOUT, kinds.STUCK), "timed out"),
    **dict.fromkeys((kinds.ABSENT, kinds.BARRIER, kinds.STALL), "timed out"),
    kinds.CONNECTION_CLOSED: "lost a peer",
}
# Failures that another host would not have had.
_OF_THE_MACHINE = {kinds.NODE_FAILURE, kinds.NETWORK_ERROR}
_HANGS = {kinds.TIMEOUT, kinds.STUCK, kinds.STORE_TIMEOUT, kinds.ABSENT, kinds.BARRIER, kinds.STALL}
_HARDWARE = lazy(
    r"(?i)\b(?:ECC|Xid|NVLink|uncorrectable|fallen off the bus|GPU is lost|hardware|infiniband"
    r"|no CUDA-capable device|busy or unavailable|CUDA unknown error|driver initiali[sz]ation)\b"
)
# A rank's last step is sought among its last lines: this many, shared out among the ranks.
_LINES_BACK, _MIN_LINES_BACK = 200_000, 100
_MAX_TRIES = 8
_SLURM = lazy(r"\b(?:srun|slurmstepd)[:-]")
_COLLECTIVE = lazy(
    r"SeqNum=(?P<number>\d{1,12}+), OpType=(?P<type>\w{1,40}+)"
    r"|NCCL INFO (?P<name>\w{1,40}+): opCount (?P<count>[0-9a-f]{1,12}+) "
)


class Participant(NamedTuple):
    who: Who
    host: str
    line: int | None  # its error, or else its last line
    lines: int


class RankGroup(NamedTuple):
    state: str
    step: int | None
    collective: str
    blame: str
    members: list[Participant]

    @property
    def ranks(self) -> list[int]:
        return [each.who for each in self.members if isinstance(each.who, int)]

    @property
    def processes(self) -> list[str]:
        return [each.who for each in self.members if isinstance(each.who, str)]

    @property
    def hosts(self) -> list[str]:
        return sorted({each.host for each in self.members} - {""})

    @property
    def line(self) -> int | None:
        """The first of their errors; or the last thing that any of them said."""
        lines = (each.line for each in self.members if each.line is not None)
        quiet = self.state in (SILENT, BEHIND, FINISHED, NO_ERROR)
        return max(lines, default=None) if quiet else min(lines, default=None)


def with_ranks(facts: ClusterFacts, tree: Tree, outcome: Outcome, count: int) -> ClusterFacts:
    """Among the first `count` lines."""
    by_speaker = _members(tree)
    # In a suite of tests, each test has ranks of its own.
    is_suite = sum(tree.counts(ROOT)) > max(len(tree.speakers.ranks()), 1)
    return facts._replace(
        size=_size(set(by_speaker) - {None}, len(facts.hosts)),
        states=() if is_suite else tuple(_states(tree, outcome, by_speaker, count)),
        to_exclude=_to_exclude(outcome, facts),
    )


def _size(everyone: set[Who | None], host_count: int) -> str:
    processes = [who for who in everyone if isinstance(who, str)]
    hosts = wording.plural(host_count, "host")
    if 0 < len(everyone) < host_count:  # most ranks never showed themselves
        return hosts
    if not everyone or len(processes) == 1:
        return ""
    # Where there are processes, any rank that is named is one of them.
    who = f"{len(processes):,} processes" if processes else wording.plural(len(everyone), "rank")
    return f"{who} on {hosts}" if host_count else who


def _to_exclude(outcome: Outcome, facts: ClusterFacts) -> tuple[str, ...]:
    suspects = [each.hosts for each in facts.anomalies if each.kind != "nan"]
    for first in outcome.failures[:1]:
        # A hang makes a host suspect only beside others that did not hang.
        hung_alone = first.kind in _HANGS and len(facts.hosts) > 1
        if hung_alone or first.kind in _OF_THE_MACHINE or _HARDWARE.search(first.message):
            suspects.insert(0, first.hosts)
    named = next(filter(None, suspects), ())
    # If all hosts are named, the fault lies elsewhere.
    return named if len(named) == 1 or len(named) < len(facts.hosts) else ()


def _members(tree: Tree) -> list[Who | None]:
    """By speaker. Processes with no rank count only where they outnumber the ranks."""
    speakers = tree.speakers
    named = list(zip(speakers.rank_by_speaker().tolist(), speakers.processes, strict=True))
    for block in tree.lines.blocks if tree.superseded else ():
        if tree.lines.sources[block.source].superseded:
            for speaker in distinct(speakers.of_line.array[block.first : block.stop]):
                named[speaker] = NO_RANK, ""
    ranks = [rank for rank, _ in named]
    unranked = {process for rank, process in named if rank == NO_RANK} - {""}
    unranked -= {process for rank, process in named if rank != NO_RANK}
    # A label, such as `task:0`, is a whole node's where processes sign their own lines.
    signed = {name for name in unranked if not name.startswith("task:") and ":" in name}
    unranked = signed or unranked
    if len(unranked) <= len(set(ranks) - {NO_RANK}):
        unranked = set()
    return [r if r != NO_RANK else name if name in unranked else None for r, name in named]


def _states(
    tree: Tree, outcome: Outcome, by_speaker: list[Who | None], count: int
) -> list[RankGroup]:
    """The largest group comes first."""
    speakers = tree.speakers
    members = {who for who in by_speaker if who is not None}
    everyone = sorted(members, key=lambda who: (isinstance(who, str), who))
    if len(everyone) < 2:
        return []
    places = {who: place for place, who in enumerate(everyone)}
    table = np.array([len(everyone) if who is None else places[who] for who in by_speaker])
    totals, lasts = _count_lines(speakers, table, len(everyone) + 1, count)
    reached = _last_steps(tree, table, totals, count)
    errors = _errors(speakers, outcome, by_speaker)
    hosts = {who: speakers.host(s) for s, who in enumerate(by_speaker) if isinstance(who, str)}
    blamed = blame_by_rank(outcome.failures)
    furthest = max(((each.epoch or 0, each.step) for each in reached.values()), default=None)

    groups: defaultdict[tuple[str, int | None, str, str], list[Participant]] = defaultdict(list)
    for place, who in paced(enumerate(everyone)):
        if isinstance(everyone[-1], str) and not totals[place]:
            continue  # this rank is one of the processes
        progress, last = reached.get(place), int(lasts[place]) if totals[place] else None
        behind = progress is not None and (progress.epoch or 0, progress.step) != furthest
        state, line = errors.get(who) or (_quiet_state(outcome.verdict, behind), None)
        line = last if line is None else line
        collective = "" if line is None else _collective(tree.lines.text(line))
        host = hosts[who] if isinstance(who, str) else speakers.rank_hosts.get(who, "")
        key = state, progress.step if progress else None, collective, blamed.get(who, "")
        groups[key].append(Participant(who, host, line, int(totals[place])))
    found = (RankGroup(*key, members) for key, members in groups.items())
    return sorted(found, key=lambda group: -len(group.members))


def blame_by_rank(failures: Sequence[FailureLine]) -> dict[Who, str]:
    """A symptom's ranks are only suspected of causing it."""
    blame = "at fault" if failures and failures[0].role is Role.CAUSE else "suspect"
    return dict.fromkeys(failures[0].ranks if failures else (), blame)


def time_of(tree: Tree, clock: Clock, line: int | None) -> float | None:
    """By the line's stamp, or by the last before it from the same speaker."""
    if line is None:
        return None
    start = max(line - _LINES_BACK, 0)
    said = tree.speakers.of_line.array[start : line + 1]
    own = np.flatnonzero(said == said[-1])[::-1][:_MAX_TRIES] + start
    return next((time for time in map(clock.time, own.tolist()) if time is not None), None)


def _quiet_state(verdict: Verdict, behind: bool) -> str:
    if verdict is Verdict.FAILED:
        return SILENT
    return FINISHED if verdict is Verdict.PASSED else BEHIND if behind else NO_ERROR


def _errors(
    speakers: Speakers, outcome: Outcome, by_speaker: list[Who | None]
) -> dict[Who, tuple[str, int | None]]:
    """Each one's state by the likeliest failure that it has a part in, and the line."""
    errors: dict[Who, tuple[str, int | None]] = {}
    for failure in paced(outcome.failures):
        if failure.role is Role.WRAPPER or (_SLURM.search(failure.message) and not failure.ranks):
            continue
        lines = sorted((failure.line, *failure.copies), reverse=True)
        printers = {by_speaker[speakers.of_line.cells[line]]: line for line in lines}
        is_cause = failure.role is Role.CAUSE
        state = _OF_CAUSES.get(failure.kind, FAILED)
        for rank in failure.ranks if is_cause else ():
            line = printers.get(rank, None if state == SILENT else failure.line)
            errors.setdefault(rank, (state, line))
        state = _OF_SYMPTOMS.get(failure.kind, FAILED if is_cause else "stopped")
        for who, line in printers.items():
            # A launcher's report of another rank's failure may carry this rank's label.
            speaks_of_itself = failure.kind in _OF_SYMPTOMS or not (is_cause and failure.ranks)
            if who is not None and (speaks_of_itself or isinstance(who, str)):
                errors.setdefault(who, (state, line))
    return errors


def _count_lines(
    speakers: Speakers, table: NDArray[np.intp], size: int, count: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """By member: how many lines it has, and the last."""
    totals, lasts = np.zeros((2, size), np.intp)
    for part in reversed(list(slices(count))):
        pause()
        said = speakers.of_line.array[part]
        here = np.bincount(table, np.bincount(said, minlength=len(table)), size).astype(np.intp)
        if (new := (here > 0) & (totals == 0)).any():
            lines = np.flatnonzero(new[table][said])
            np.maximum.at(lasts, table[said[lines]], lines + part.start)
        totals += here
    return totals, lasts


def _last_steps(
    tree: Tree, table: NDArray[np.intp], totals: NDArray[np.intp], count: int
) -> dict[int, Progress]:
    """By member. The log is read backwards, and only where one that is still sought has lines."""
    left = np.minimum(totals, max(_LINES_BACK // len(totals), _MIN_LINES_BACK))
    left[-1] = 0  # nobody's lines
    reached: dict[int, Progress] = {}
    tries: Counter[int] = Counter()
    concluded = range(tree.lines.block_index(count - 1) + 1)
    for block in list(paced(chunks(tree.lines, concluded, MAX_BLOCKS_PER_CHUNK // 4)))[::-1]:
        if not left.any():
            break
        pause()
        places = table[tree.speakers.of_line.array[block.first : min(block.stop, count)]]
        sought = left[places] > 0
        if not sought.any():
            continue
        chunk = Chunk(tree.lines.data(block), block.first)
        allowed = int(left[distinct(places)].sum())
        skipped = int(chunk.starts[np.flatnonzero(sought)[-allowed:][0]])
        ends = PROGRESS.find(chunk.data[skipped:]).ends + skipped
        indexes = chunk.starts.searchsorted(ends) - 1
        indexes = indexes[indexes < len(places)]
        for index in paced(indexes[sought[indexes]][::-1].tolist()):
            place = int(places[index])
            # A traceback quotes source code, such as `f"shard-{step:04}"`.
            if left[place] <= 0 or tree.kind(tree.owner(block.first + index)) is Kind.BLOCK:
                continue
            steps = [p for p in read_draws(chunk.raw(index), 4) if p.step is not None]
            tries[place] += 1
            if steps:
                reached[place] = steps[-1]
            if steps or tries[place] * len(totals) > _MAX_TRIES * max(len(totals), 1000):
                left[place] = 0
        left = np.maximum(left - np.bincount(places, minlength=len(left)), 0)
    return reached


def _collective(text: str) -> str:
    found = _COLLECTIVE.search(text[:1000])
    if not found:
        return ""
    if found["type"]:
        return f"{found['type']} {int(found['number']):,}"
    return f"{found['name']} {int(found['count'], 16):,}"
