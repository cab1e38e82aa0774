"""Stacked patterns, hiding, context and line numbers."""

import random

import numpy as np
import pytest

from logtui.model.lines import Block, Lines
from logtui.query.filtering.selection import with_context

STEPS = b"""\
[rank0]: step 1 loss 3.1
[rank1]: step 1 loss 3.2
[rank0]: saving
[rank1]: heartbeat
[rank1]: step 2 loss nan
[rank0]: step 2 loss 2.9
[rank1]: giving up
"""


def numbers(logtui, *flags):
    return [int(row.split(":")[0]) for row in logtui(STEPS, "--lines", "-n", *flags).splitlines()]


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        ("", [1, 2, 3, 4, 5, 6, 7]),
        ("--grep loss --grep rank1", [2, 5]),
        ("--hide loss --hide heart", [3, 7]),
        ("--grep loss --hide nan", [1, 2, 6]),
        ("--grep nan -C 1", [4, 5, 6]),
        ("--grep nan -C 1 --rank 1", [4, 5, 7]),
        ("--grep nan -C 1 --hide heart", [3, 5, 6]),
        ("--grep nan -C 1 --rank 0", []),
        ("--grep nan -C 999999999", [1, 2, 3, 4, 5, 6, 7]),
        ("--rank 0 -C 1", [1, 3, 6]),
    ],
)
def test_filters_stack_as_a_pipeline_of_greps_would(logtui, flags, wanted):
    assert numbers(logtui, *flags.split()) == wanted


def test_numbers_name_their_source_and_context_stays_in_it(logtui):
    out = logtui(b"a\nb\nfound\n", b"c\nd\ne\nfound\n", "--lines", "-n", "--grep", "found", "-C1")
    assert out == "job.log:2:b\njob.log:3:found\nold.log:3:e\nold.log:4:found\n"


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [("-n", "-n goes with --lines"), ("-C x", "not a number"), ("--hide (", "--hide: missing )")],
)
def test_wrong_flags_get_one_line(logtui, flags, complaint):
    assert complaint in logtui(STEPS, *flags.split(), status=2)


def test_context_follows_a_source_whose_blocks_lie_between_anothers():
    chance = random.Random(1)
    lines, sources = Lines(bytes.decode), []
    for _ in range(80):
        source, size = chance.randrange(3), chance.randint(1, 4)
        lines.blocks.append(Block(len(lines), size, source, 0, 0, 0))
        sources += [source] * size
    found, eligible = (np.array([chance.random() < p for _ in sources]) for p in (0.06, 0.7))
    wanted = set()
    for source in range(3):
        own = [n for n in np.flatnonzero(eligible) if sources[n] == source]
        for place in np.flatnonzero(found[own]):
            wanted.update(own[max(place - 3, 0) : place + 4])
    assert wanted
    assert set(np.flatnonzero(with_context(lines, found, eligible, 3))) == wanted
