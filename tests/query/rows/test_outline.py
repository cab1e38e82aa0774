import random

import pytest

from logtui.model.status import BAD
from logtui.query.filtering.conditions import Matching
from logtui.query.filtering.filters import Filter
from logtui.query.filtering.pattern import Pattern
from logtui.query.query import Query
from logtui.query.rows.outline import ALL_CLOSED, ALL_OPEN, FoldState, Outline
from logtui.query.rows.row import What
from tests.logs import pytest_run
from tests.support import SAMPLES, load, rows

FILTERS = [
    Filter(),
    Filter(statuses=BAD),
    Filter(stack=(Matching(Pattern("e.r")),)),
    Filter(ranks=frozenset({1})),
]


class Opened(dict):
    """Choices that open each row with some probability."""

    def __init__(self, share):
        self.share = share

    def get(self, row, default):
        return random.Random(hash(row)).random() < self.share


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
@pytest.mark.parametrize("wanted", FILTERS, ids=Filter.describe)
def test_stepping_back_retraces_stepping_forward(sample, wanted):
    folds = FoldState(ALL_CLOSED)
    folds.chosen = Opened(0.8)
    outline = Outline(Query(load(sample.read_bytes()), wanted), folds)
    forward = list(rows(outline))
    assert len(set(forward)) == len(forward)
    assert [outline.step(row, backwards=True) for row in forward] == [None, *forward][
        : len(forward)
    ]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
@pytest.mark.parametrize("wanted", FILTERS, ids=Filter.describe)
def test_opening_every_row_by_hand_shows_just_the_lines_that_pass(sample, wanted):
    log, folds = load(sample.read_bytes()), FoldState(ALL_CLOSED)
    folds.chosen = Opened(1)
    query = Query(log, wanted)
    lines = sorted(row.id for row in rows(Outline(query, folds)) if row.what is What.LINE)
    assert lines == [
        n for n in range(len(log.lines)) if not query.selection or query.selection.has_line(n)
    ]


def bundles(results, open_below=ALL_CLOSED):
    folds = FoldState(open_below)
    folds.chosen = Opened(1)
    log = load(pytest_run({f"test_{index}": result for index, result in enumerate(results)}))
    outline = Outline(Query(log), folds)
    return [len(outline.members(row)) for row in rows(outline) if row.what is What.BUNDLE]


def test_passing_stretches_are_bundled_only_beside_trouble():
    results = ["PASSED"] * 5 + ["FAILED"] + ["PASSED"] * 2 + ["FAILED"] + ["SKIPPED"] * 4
    assert bundles(results) == [5, 4]
    assert bundles(["PASSED"] * 9) == []
    assert bundles(results, ALL_OPEN) == []
