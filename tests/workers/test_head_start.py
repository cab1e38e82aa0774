import os
import subprocess
import sys

import pytest

from logtui.loading.log import Log, begin_folding
from logtui.sources.base import Inputs
from logtui.workers import head_start
from tests.invented_prefixes import KNOWN, prefixed
from tests.support import SAMPLES, STRICT, Memory, catch_up, facts

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="it forks only on Linux"),
    pytest.mark.filterwarnings("ignore:.*fork"),
]


@pytest.fixture
def begin(tmp_path, monkeypatch):
    """A live log with these bytes, which has had a head start on those that are on disk."""
    monkeypatch.setattr("logtui.loading.log.HEAD_START_SIZES", range(1 << 30))
    monkeypatch.setattr(head_start, "usable_cores", lambda: 2)
    monkeypatch.setattr(head_start.threading, "active_count", lambda: 1)

    def live_log(data, on_disk=None):
        (path := tmp_path / "job.log").write_bytes(on_disk or data)
        os.utime(path, (0, 0))
        log = Log(Inputs("job.log", [Memory(data, str(path))]), STRICT)
        log.folding.head_start = begin_folding(str(path), STRICT)
        return catch_up(log)

    return live_log


def plainly(log):
    source = log.inputs.sources[0]
    return Log(Inputs("job.log", [Memory(source.data, source.name)]), STRICT).load()


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_it_gives_the_same_tree_and_the_log_can_still_grow(begin, sample):
    data = sample.read_bytes()
    log = begin(data[: len(data) // 2])
    assert not log.folding.dispatchers
    assert facts(log) == facts(plainly(log))
    log.inputs.sources[0].append(data[len(data) // 2 :])
    assert facts(catch_up(log)) == facts(plainly(log))


def test_learned_prefixes_come_along(begin):
    log = begin(prefixed(SAMPLES[0].read_bytes(), KNOWN["journalctl"]))
    assert not log.folding.dispatchers
    assert log.lines.text(1) == plainly(log).lines.text(1)
    assert "oak" not in log.lines.text(1)


def test_a_tree_of_other_bytes_is_not_used(begin):
    red = b"--- FAIL: TestJam (0.00s)\n"
    assert begin(red, on_disk=red.replace(b"FAIL", b"PASS")).outcome.verdict == "failed"


def test_if_the_other_process_fails_the_log_is_folded_here(begin, monkeypatch):
    monkeypatch.setattr("logtui.loading.log._fold_apart", None)
    assert begin(b"--- FAIL: TestJam (0.00s)\n").outcome.verdict == "failed"


def test_a_file_that_is_being_written_gets_none(begin, tmp_path):
    (path := tmp_path / "new.log").write_text("starting\n")
    assert begin_folding(str(path), STRICT) is None


def test_the_other_process_ends_with_this_one():
    code = (
        "import time; from logtui.workers.head_start import HeadStart;"
        "print(HeadStart('/dev/null', lambda file: time.sleep(600))._pid)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60, check=True)
    assert not os.path.exists(f"/proc/{int(done.stdout)}")
