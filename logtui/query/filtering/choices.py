"""What there is to filter by, with counts, for the pickers."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from logtui.model.arrays import slices
from logtui.model.failure import Role
from logtui.model.speakers import BACKENDS, NO_RANK
from logtui.query.filtering.selection import backend_mask, run_backends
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
    blamed: dict[int | str, str] = {}
    for first in query.all_failures[:1]:
        blamed = dict.fromkeys(first.ranks, "at fault" if first.role is Role.CAUSE else "suspect")
    processes = sorted({value for value in who if isinstance(value, str) and lines[value]})
    values: list[int | str] = [*speakers.ranks(), *processes]
    if values:
        values.append(NO_RANK)
    # To pick a rank with no lines would empty the screen.
    blamed = {value: blame for value, blame in blamed.items() if lines[value]}
    return [Choice(value, lines[value], failures[value], blamed.get(value, "")) for value in values]


def backend_choices(query: Query) -> list[Choice]:
    tree = query.tree
    by_group = run_backends(tree)
    # By the backend of a line's run, and that of the library which printed it.
    pairs = np.zeros((len(BACKENDS) + 1,) * 2, np.int64)
    libraries, owners = tree.speakers.library_of_line.array, tree.owners.array
    for part in slices(len(query.log.lines)):
        codes = by_group[owners[part]] * len(pairs) + libraries[part]
        pairs += np.bincount(codes, minlength=pairs.size).reshape(pairs.shape)
    choices = []
    for backend in query.backends:
        wanted = backend_mask(frozenset({backend}))
        lines = int(pairs[wanted[:, None] | wanted[None, :]].sum())
        places = [failure.line for failure in query.all_failures]
        failed = wanted[by_group[owners[places]]] | wanted[libraries[places]]
        choices.append(Choice(backend, lines, int(np.count_nonzero(failed))))
    return choices
