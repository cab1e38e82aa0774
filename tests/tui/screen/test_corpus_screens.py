"""The real app at 80x24, on each failed log of the corpus."""

import json
from contextlib import closing

import pytest

from logtui.loading.log import Log
from logtui.query.rows.row import Row, What
from logtui.sources.opening import open_inputs
from tests.support import CORPUS, needs_corpus
from tests.tui.driving import viewing

pytestmark = [needs_corpus, pytest.mark.corpus]


@pytest.mark.parametrize(
    "answers", sorted(CORPUS.glob("*/expected.jsonl")), ids=lambda path: path.parent.name
)
async def test_the_cause_is_in_the_upper_half_of_the_first_screen(answers):
    entries = map(json.loads, answers.read_text().splitlines())
    paths = [answers.parent / entry["file"] for entry in entries if "cause" in entry]
    assert [path.name for path in paths if not await shows_its_cause(path)] == []


async def shows_its_cause(path):
    """Whichever failure logtui puts first: whether that is the right one is scored apart."""
    with closing(open_inputs([str(path)])) as inputs:
        async with viewing(Log(inputs)) as ui:
            await ui.until(lambda: not ui.viewer.auto_cursor.opening)
            document = ui.viewer.document
            if not document.query.failures:
                return True
            if ui.viewer.overview.shown:  # a run, whose first row is its first reason
                await ui.press("enter")
            line = document.query.failures[0].line
            rows = document.painter.layout(line).rows
            drawn = document.painter.paint(Row(What.LINE, line), rows - 1).text
            return document.cursor_line == line and any(drawn in row for row in ui.rows[:12])
