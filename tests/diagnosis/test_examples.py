"""Every written example comes out right, and every row of the scorer's tables has its sample."""

import pytest

from logtui.diagnosis import cause
from logtui.diagnosis.scoring.scorer import BIAS, Question, is_word, weights_for
from logtui.diagnosis.scoring.signs import SIGNS
from logtui.model.failure import MAX_MESSAGE
from logtui.parsers.errors.blocks.wordings import (
    DOUBTS,
    MAX_READ,
    NEUTRAL,
    WORDINGS,
    doubts_about,
    may_be_worded,
    wording_of,
)
from tests.diagnosis.examples import REASONS, VERDICTS, failed_step, is_reason, marked
from tests.support import SAMPLES, fold, load


@pytest.mark.parametrize("name", REASONS)
def test_the_first_failure_is_the_reason(name):
    log, reason = REASONS[name]
    first = fold(log.encode()).outcome.failures[0]
    assert is_reason(first, reason), first
    assert len(first.message) <= MAX_MESSAGE
    assert first.kind != "unstated" or not isinstance(reason, int)


@pytest.mark.parametrize("name", VERDICTS)
def test_a_log_with_no_ci_system_is_judged_by_its_ending(name):
    log, failed = VERDICTS[name]
    assert fold(log.encode()).outcome.verdict == ("failed" if failed else "unknown")


@pytest.mark.parametrize("sign", SIGNS, ids=lambda sign: sign.name)
def test_a_signs_sample_has_it(sign, monkeypatch):
    shown, score = [], cause.score
    monkeypatch.setattr(cause, "score", lambda q, found: shown.extend(found) or score(q, found))
    log, line = marked(failed_step(sign.sample))
    load(log.encode())
    assert any(sign.amount(each) for each in shown if each.head == line)


@pytest.mark.parametrize("row", [*WORDINGS, NEUTRAL, *DOUBTS], ids=lambda row: row.name)
def test_a_wordings_sample_has_it(row):
    assert row in (wording_of(row.sample), *doubts_about(row.sample))


@pytest.mark.parametrize("question", Question)
def test_each_weight_belongs_to_a_row_and_leans_its_way(question):
    leanings = {sign.name: getattr(sign, question) for sign in SIGNS}
    worded = {BIAS, NEUTRAL.name, *(row.name for row in (*WORDINGS, *DOUBTS))}
    for name, weight in weights_for(question).items():
        assert is_word(name) or name in worded or weight * leanings[name] > 0


def test_the_quick_pass_lets_every_wording_through():
    texts = [log for log, _ in REASONS.values()] + [p.read_text(errors="replace") for p in SAMPLES]
    lines = {line.partition("Z ")[2].strip()[:MAX_READ] for t in texts for line in t.split("\n")}
    worded = {line for line in lines if any(row.pattern.search(line) for row in WORDINGS)}
    assert len(worded) > 200
    assert [line for line in worded if not may_be_worded(line)] == []
    assert not may_be_worded("Compiling cart v1.2")
