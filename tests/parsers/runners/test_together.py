import json

import pytest

from logtui.loading.log import Log
from logtui.model import weights
from logtui.sources.base import Inputs
from tests.parsers.test_jsonl import docker, kubernetes
from tests.support import (
    CORPUS,
    PROJECT,
    STRICT,
    Memory,
    catch_up,
    causes,
    counts,
    fold,
    load,
    needs_corpus,
    recorded,
)

GO = (PROJECT / "sample_logs" / "go-test.log").read_text()


@pytest.mark.parametrize("wrap", [docker, kubernetes, lambda line: " ".join(line.split())])
def test_a_recorded_run_reads_the_same_when_wrapped(wrap):
    bare, wrapped = fold(GO), fold("".join(f"{wrap(line)}\n" for line in GO.splitlines()))
    assert counts(wrapped) == counts(bare) == {"passed": 5, "failed": 5, "skipped": 1}
    assert causes(bare)[0][1].endswith("total = 90, want 85")


def test_the_training_sample():
    log = fold((PROJECT / "sample_logs" / "training-jsonl.log").read_bytes())
    cause = log.outcome.failures[0]
    assert ("loss is not finite" in cause.message, cause.ranks) == (True, (2,))
    assert log.tree.speakers.ranks() == [0, 1, 2, 3]


@needs_corpus
def test_the_corpus_counts():
    for entry in map(json.loads, (CORPUS / "runners" / "expected.jsonl").read_text().splitlines()):
        expected = {status: n for status, n in entry.get("counts", {}).items() if n}
        assert counts(load((CORPUS / "runners" / entry["file"]).read_bytes())) == expected


@pytest.mark.parametrize("name", ["vitest", "gotestsum-standard-verbose", "pytest-spaces"])
def test_a_reason_holds_no_line_of_another_followed_source(name):
    run, other = Memory(name="run.log"), Memory(name="other.log")
    log = Log(Inputs("logs", [run, other]), STRICT)
    for line in recorded(name).splitlines(keepends=True):
        run.append(line)
        other.append(b"          E   the other log goes on\n")
        catch_up(log)

    def reasons(log):
        return sorted(f.message for f in log.tree.candidates if f.weight == weights.REASON)

    assert reasons(log) == reasons(load(recorded(name))) != []
