"""What there is to filter by, with counts, for the pickers."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from logtui.model.arrays import slices
from logtui.model.failure import Role
from logtui.model.speakers import NO_RANK
from logtui.query.cluster.states import blame_by_rank
from logtui.query.filtering.selection import backend_lines, backend_mask, run_backends
from logtui.query.query import Query


class Choice(NamedTuple):
    value: int | str
    lines: int
    failures: int
    blame: str = ""  # "at fault" or "suspect"


def rank_choices(query: Query) -> list[Choice]:
    """Ranks, then processes whose rank is never shown, then "no rank"."""
    speakers = query.tree.speakers
    by_speaker = np.zeros(len(speakers.processes), np.int64)
    for part in slices(len(query.log.lines)):
        counted = np.bincount(speakers.of_line.array[part])
        by_speaker[: len(counted)] += counted
    ranks = speakers.rank_by_speaker().tolist()
    who: list[int | str] = [
        process if rank == NO_RANK and process else rank
        for rank, process in zip(ranks, speakers.processes, strict=True)
    ]
    lines: Counter[int | str] = Counter()
    for value, count in zip(who, by_speaker.tolist(), strict=True):
        lines[value] += count
        if isinstance(value, str):
            lines[NO_RANK] += count
    failures: Counter[int | str] = Counter()
    for failure in query.all_failures:
        printed = (who[speakers.of_line.cells[line]] for line in (failure.line, *failure.copies))
        failures.update({*printed, *(failure.ranks if failure.role is Role.CAUSE else ())})
    processes = sorted({value for value in who if isinstance(value, str) and lines[value]})
    values: list[int | str] = [*speakers.ranks(), *processes]
    if values:
        values.append(NO_RANK)
    # To pick a rank with no lines would empty the screen.
    blamed = {rank: why for rank, why in blame_by_rank(query.all_failures).items() if lines[rank]}
    return [Choice(value, lines[value], failures[value], blamed.get(value, "")) for value in values]


def backend_choices(query: Query) -> list[Choice]:
    runs, choices = run_backends(query.tree), []
    for backend in query.backends:
        lines = backend_lines(query.tree, backend_mask(frozenset({backend})), runs)
        failures = int(np.count_nonzero(lines[query.index.lines]))
        choices.append(Choice(backend, int(np.count_nonzero(lines)), failures))
    return choices
