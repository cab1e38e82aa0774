"""A log with too many progress lines to read loses neither its NaN, its ends nor its extremes."""

import random
import re

import pytest

from logtui.loading.log import Log
from logtui.query.cluster import metrics, survey
from logtui.query.cluster.facts import facts_of
from logtui.query.cluster.outliers import outside
from logtui.sources.base import Inputs
from tests.support import STRICT, Memory, follow, load


@pytest.fixture(autouse=True)
def small_allowance(monkeypatch):
    monkeypatch.setattr(survey, "MAX_PROGRESS_LINES", 300)
    monkeypatch.setattr(survey, "_MIN_CHUNKS", 8)


@pytest.mark.parametrize("form", ["{:.4f}", "{:.6E}", "{:.0f}", "{:.3g}"])
def test_the_pattern_matches_exactly_the_values_outside_a_range(form):
    rng = random.Random(1)

    def value():
        return form.format(rng.choice([1, 1, -1]) * rng.random() * 10 ** rng.randint(-2, 3))

    for _ in range(60):
        low, high = sorted((float(value()), float(value())))
        pattern = re.compile(outside("loss", low, high))
        texts = [value() for _ in range(100)] + [form.format(low), form.format(high)]
        for text in (text for text in texts if float(text)):
            found = pattern.search(f"step 3 loss: {text} lr 1\n")
            assert bool(found) == (not low <= float(text) <= high), (low, high, text)


@pytest.mark.parametrize("form", ["{:.4f}", "{:.6E}"])
def test_what_sampling_keeps(form):
    rng = random.Random(2)
    losses = [3 + rng.random() for _ in range(40_000)]
    losses[0], losses[12_345], losses[23_456], losses[-900] = 3.5, 91.25, 0.125, 3.25
    losses[-899:] = [float("nan")] * 899
    lines = [f"step {step} loss {form.format(loss)} lr 0.1" for step, loss in enumerate(losses)]
    lines[20_001] = "step 20001 val_loss 7.5"
    lines[30_001] = "oak:7:7 [0] NCCL INFO Using network IB"
    found = facts_of(load("\n".join([*lines, ""]).encode()))
    loss, evaluation = found.metrics[:2]
    assert (loss.first, loss.last, loss.low, loss.high) == (3.5, 3.25, 0.125, 91.25)
    assert found.sampled
    assert len(loss) < 2500
    assert evaluation.last == 7.5
    assert [(each.kind, each.line) for each in found.anomalies] == [("nan", 40_000 - 899)]
    assert [each.value for each in found.network] == ["IB"]


def test_the_last_value_of_a_sampled_log_is_its_last():
    text = "".join(f"step {step} loss {3 + step % 97 / 100}\n" for step in range(30_000))
    assert facts_of(load(f"{text}step 30000 loss 3.505\ndone\n".encode())).metrics[0].last == 3.505


def test_a_followed_log_keeps_a_bounded_number_of_points_and_its_spike(monkeypatch):
    monkeypatch.setattr(survey, "MAX_PROGRESS_LINES", 40)
    monkeypatch.setattr(metrics, "_KEPT_POINTS", 20)
    pieces = (
        "".join(f"step {s} loss {50 if s == 8 else 2 + s % 7}\n" for s in range(at, at + 4))
        for at in range(0, 400, 4)
    )
    for log in follow(piece.encode() for piece in pieces):
        loss = facts_of(log).metrics[0]
    assert len(loss) < 130
    assert (loss.first, loss.high, loss.last) == (2, 50, 2 + 399 % 7)


def test_many_ranks_files_are_sampled_all_along_the_job():
    text = "".join(f"step {step} loss {2 + step % 5}\n" for step in range(1000)).encode()
    files = [Memory(text, f"rank{rank}.log") for rank in range(64)]
    found = facts_of(Log(Inputs("logs", files), STRICT).load())
    assert {reading.step // 250 for reading in found.metrics[0].readings if reading.step < 999} == {
        0,
        1,
        2,
        3,
    }
    assert [(each.step, len(each.ranks)) for each in found.states] == [(999, 64)]
