"""A test run behind a stream's label gives the same facts as it does by itself."""

from collections import Counter
from functools import cache

import pytest

from logtui.model.status import Kind
from logtui.parsers.engine import streams
from tests.logs import pytest_run
from tests.support import (
    CORPUS,
    PROJECT,
    RECORDED,
    causes,
    counts,
    fold,
    load,
    needs_corpus,
    outline,
    statuses,
    unfolded_lines,
)
from tests.wrapping import LABELS, interleaved, joined, lines_of, runs_of

RUNS = [PROJECT / "sample_logs" / name for name in ("pytest.log", "go-test.log")]
GREEN = pytest_run({"test_a": "PASSED", "test_b": "PASSED"})
RED = pytest_run({"test_a": "PASSED", "test_b": "FAILED"})


@cache
def runs_alone(path):
    return runs_of(load(path.read_bytes()))


def folds(log):
    return [row for row in outline(log) if not row.startswith(" ")]


@pytest.mark.parametrize("launcher", LABELS)
def test_interleaved_runs_are_each_as_they_are_alone(launcher):
    label, title = LABELS[launcher]
    logs = [path.read_bytes() for path in RUNS] + [RED, RED, GREEN]
    log = fold(interleaved(label, *logs))
    assert runs_of(log) == sum((runs_of(load(data)) for data in logs), Counter())
    assert sorted(folds(log)) == [f"section {title.format(n)}" for n in range(len(logs))]
    assert unfolded_lines(log) == list(range(len(log.lines)))


@pytest.mark.parametrize("launcher", LABELS)
def test_every_runner_reads_the_same_behind_every_label(launcher):
    for path in RECORDED:
        data, alone = path.read_bytes(), runs_alone(path)
        twice = load(interleaved(LABELS[launcher][0], data, data))
        assert runs_of(twice) == alone + alone, path.name


@needs_corpus
@pytest.mark.corpus
@pytest.mark.parametrize("folder", ["python-tests", "runners"])
def test_real_runs_are_too(folder):
    labels = [label for label, _ in LABELS.values()]
    for index, path in enumerate(sorted((CORPUS / folder).glob("*.log"))):
        data, alone = path.read_bytes(), runs_of(load(path.read_bytes()))
        twice = load(interleaved(labels[index % len(labels)], data, data))
        assert runs_of(twice) == alone + alone, path.name


@pytest.mark.parametrize("launcher", LABELS)
def test_a_reason_of_several_lines_is_read_from_its_own_stream(launcher):
    def run(got):
        lines = ["[==========] Running 1 test from 1 test suite.", "[ RUN      ] Jar.Lid"]
        lines += ["jar.cc:9: Failure", "Value of: lid", f"  Actual: {got}", "Expected: true"]
        return joined([*lines, "[  FAILED  ] Jar.Lid (1 ms)"])

    log = fold(interleaved(LABELS[launcher][0], run("loose"), run("lost")))
    assert sorted(message for _, message in causes(log)) == [
        f"Value of: lid Actual: {got} Expected: true" for got in ("loose", "lost")
    ]


def test_each_stream_is_a_run_and_the_launchers_failure_still_shows():
    ending = b"srun: error: oak2: task 1: Exited with exit code 1\n"
    log = fold(interleaved("{}: ", GREEN, RED) + ending)
    tree = log.tree
    assert counts(log) == {"passed": 3, "failed": 1}
    assert len({tree.run(test) for test in tree.of_kind(Kind.TEST).tolist()}) == 2
    assert log.outcome.failures[0].ranks == (1,)
    assert causes(log)[-1][0] == len(log.lines)


def test_a_launcher_that_fails_after_green_runs_fails_the_log():
    ending = b"srun: error: oak2: task 1: Segmentation fault\n"
    assert fold(interleaved("{}: ", GREEN, GREEN)).outcome.verdict == "passed"
    assert fold(interleaved("{}: ", GREEN, GREEN) + ending).outcome.verdict == "failed"


def test_labels_that_stack_give_streams_within_streams():
    log = fold(interleaved("node-{}  | ", *[interleaved("[default{}]:", GREEN, RED)] * 2))
    assert [row for row in outline(log) if "node-" in row or "default" in row] == [
        *("section node-0", "  section default0", "  section default1"),
        *("section node-1", "  section default0", "  section default1"),
    ]
    assert counts(log) == {"passed": 6, "failed": 2}


def test_halves_of_lines_are_joined_to_their_own_streams():
    log = fold("""
        [default0]:===== test session starts =====
        [default1]:===== test session starts =====
        [default0]:t.py::test_a [default1]:t.py::test_b [default0]:PASSED [100%]
        [default1]:SKIPPED [100%]
        [default0]:===== 1 passed in 0.01s =====
        [default1]:===== 1 skipped in 0.01s =====
    """)
    assert statuses(log) == {"t.py::test_a": "passed", "t.py::test_b": "skipped"}


def test_a_stream_ends_with_its_step_and_is_unfinished_where_the_log_stops():
    begun = interleaved("jam-{}  | ", b"===== test session starts =====\nt.py::test_a \n")
    step = b"##[group]Run up\n##[endgroup]\n%s##[error]Process completed with exit code 1.\n"
    assert statuses(fold(begun)) == {"t.py::test_a": "unfinished"}
    assert statuses(fold(step % begun + b"Post job cleanup.\n")) == {"t.py::test_a": "crashed"}


def test_a_run_that_a_test_prints_is_only_its_output():
    head = "===== test session starts ====="
    inner = lines_of(interleaved("[default{}]:", RED))
    log = fold(joined([head, "t.py::test_launch ", *inner, "PASSED", "=== 1 passed in 1.00s ==="]))
    assert statuses(log) == {"t.py::test_launch": "passed"}


def test_lines_that_only_look_like_a_run_make_no_fold(monkeypatch):
    monkeypatch.setattr(streams, "MAX_VAIN_TRIALS", 2)
    chatter = b"[rank0]: health: 0 failed probes\n" * 100
    assert [row for row in folds(fold(chatter)) if row.startswith("section")] == []
    assert counts(fold(chatter + interleaved("[rank{}]: ", GREEN))) == {"passed": 2}


def test_an_idle_stream_ends_and_may_begin_again(monkeypatch):
    monkeypatch.setattr(streams, "IDLE_LINES", 10)
    training = joined(f"step {step}" for step in range(400))
    log = fold(interleaved("[default{}]:", GREEN + training + RED))
    assert folds(log) == ["section default0"] * 2
    assert counts(log) == {"passed": 3, "failed": 1}
    assert log.tree.kind(log.tree.owner(len(lines_of(GREEN)) + 100)) is Kind.SOURCE


def test_thousands_of_streams_lose_no_failure():
    log = load(interleaved("[rank{}]: ", *[GREEN] * 4199, RED))
    assert (log.outcome.verdict, counts(log)["failed"], log.notices) == ("failed", 1, [])


@pytest.mark.parametrize(
    ("limit", "data"),
    [
        ("MAX_STREAMS", interleaved("[rank{}]: ", GREEN, RED)),
        ("MAX_NESTING", GREEN + interleaved("node-{}  | ", interleaved("[default{}]:", RED))),
    ],
    ids=["streams", "labels"],
)
def test_a_run_that_a_limit_leaves_unread_is_told_and_is_no_pass(monkeypatch, limit, data):
    monkeypatch.setattr(streams, limit, 1)
    log = fold(data)
    assert log.outcome.verdict != "passed"
    assert "some tests were not read" in log.notices[0]


def test_a_sign_that_was_often_seen_in_vain_still_begins_a_real_run(monkeypatch):
    monkeypatch.setattr(streams, "MAX_VAIN_TRIALS", 2)
    chatter = joined(f"[rank0]: grep '--- FAIL: ' log{n}" for n in range(100))
    log = fold(chatter + b"[rank1]: --- FAIL: TestJam (0.00s)\n")
    assert statuses(log) == {"TestJam": "failed"}


def test_a_traceback_within_a_stream_is_seen_by_the_other_parsers():
    trace = b'Traceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: 7\n'
    head = b"===== test session starts =====\nt.py::test_a PASSED\n"
    log = fold(interleaved("jam-{}  | ", GREEN, head + trace + b"more\n" * 9))
    assert "KeyError: 7" in [failure.message for failure in log.tree.candidates]
