"""The ranks behind a cause whose lines have no rank's prefix, from what else the log gives."""

import numpy as np

from logtui.diagnosis.ranks.job_ranks import JobRanks
from logtui.diagnosis.ranks.roles import Alike
from logtui.model import kinds
from logtui.model.speakers import NO_RANK, NOBODY
from logtui.parsers.errors.signatures.signature import Part
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import RANK

# A process says which rank has which device among its first lines.
MAX_SET_UP_LINES = 2000
MAX_READ = 500

# `RuntimeError: [Rank 3] ...`, `oak2:rank3.fit: ...`; not `expected rank 3` or `lora_rank=3`.
_OWN_RANK = lazy(rf"(?:^|[\[(:]|: )(?:Rank|rank|RANK)[ =]?({RANK})(?=[\]):.,]| [a-z])(?!, ?\d)")
_THREADS_DEVICE = lazy(r":\d++:\d++ \[(\d{1,3})\] ")
_RANKS_DEVICE = lazy(rf"rank ({RANK}) n[rR]anks \d++ cudaDev (\d{{1,3}})\b(?!.{{0,99}}parent)")


def ranks_behind(job: JobRanks, alike: Alike) -> list[int]:
    if alike.head.signature.outside:
        return alike.ranks
    if alike.ranks:
        unsigned = sum(not event.ranks and not event.launcher for event in alike.events)
        others = _left_silently(job, alike) if unsigned else set()
        return sorted({*alike.ranks, *others}) if len(others) <= unsigned else alike.ranks
    for source in (_own_words, _device_of_thread, _left_silently):
        if ranks := source(job, alike):
            return sorted(ranks)
    return []


def _own_words(job: JobRanks, alike: Alike) -> set[int]:
    """The error says whose it is. In a job of one process, a rank is a tensor's."""
    found = (_OWN_RANK.search(event.failure.message) for event in alike.events)
    ranks = {int(match[1]) for match in found if match}
    return ranks if ranks and _is_launched(job) else set()


def _device_of_thread(job: JobRanks, alike: Alike) -> set[int]:
    """One process can drive several devices, with a rank for each. NCCL's lines give the device."""
    head, lines = alike.head, job.tree.lines
    device = _THREADS_DEVICE.search(lines.text(head.line), 0, MAX_READ)
    if not device or head.speaker == NOBODY:
        return set()
    own = np.flatnonzero(job.tree.speakers.of_line.array[: head.line] == head.speaker)
    found = (
        _RANKS_DEVICE.search(lines.text(n), 0, MAX_READ) for n in own[:MAX_SET_UP_LINES].tolist()
    )
    pairs = {match.groups() for match in found if match}
    ranks = {int(rank) for rank, its_device in pairs if its_device == device[1]}
    return ranks if len(ranks) == 1 and len({device for _, device in pairs}) > 1 else set()


def _left_silently(job: JobRanks, alike: Alike) -> set[int]:
    """The ranks that a launcher saw exit, if they have no other lines to own."""
    ranks = {rank for event in job.left_silently() for rank in event.ranks}
    mine = {event.line for event in alike.events}
    last_exit = max((event.line for event in job.left_silently()), default=0)
    rivals = any(
        event.rank == NO_RANK
        and event.line < last_exit
        and event.line not in mine
        and (event.known or event.part is not Part.CAUSE)
        for event in job.errors
    )
    return ranks if len(ranks) == 1 or not rivals else set()


def _is_launched(job: JobRanks) -> bool:
    return any(event.launcher and event.kind in kinds.EXITS for event in job.events) or any(
        job.tree.speakers.ranks()
    )
