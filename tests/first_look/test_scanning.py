import sys

import pytest

from logtui.first_look import scanning
from logtui.parsers.engine.matcher import Matcher
from logtui.workers import head_start
from tests.first_look.test_look import BROKEN, END, QUIET, RED, START, indexed, looked

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="it forks only on Linux"),
    pytest.mark.filterwarnings("ignore:.*fork"),
]
JOB = START + QUIET * 2 + BROKEN + QUIET * 2 + RED + END


@pytest.fixture
def scanned_ahead(tmp_path, monkeypatch):
    """The job, once another process has scanned a file of its name with these bytes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(scanning, "MIN_BYTES", 1)
    monkeypatch.setattr(head_start, "usable_cores", lambda: 2)
    monkeypatch.setattr(head_start.threading, "active_count", lambda: 1)

    def log_with(on_disk):
        (tmp_path / "0.log").write_bytes(on_disk)
        log = indexed(JOB)
        log.scan_ahead = scanning.begin_scanning("0.log")
        assert log.scan_ahead.is_done(60)
        return log

    return log_with


def test_the_log_is_not_scanned_again(scanned_ahead, monkeypatch):
    log, expected = scanned_ahead(JOB), looked(indexed(JOB))[0].cause
    monkeypatch.setattr(scanning, "_matcher", lambda: Matcher([]))
    assert looked(log)[0].cause == expected
    assert "expected ';'" in expected.message


def test_a_scan_of_other_bytes_is_not_used(scanned_ahead):
    assert "expected ';'" in looked(scanned_ahead(QUIET))[0].cause.message
