"""`-f` with a report, as a process on real files."""

import json
import os
import pty
import signal
import subprocess
import sys
import time

import psutil
import pytest

from logtui.cli import main
from tests.sources.helpers import PATIENCE_SECONDS, append, until, write
from tests.sources.test_lost_input import GREEN, RED
from tests.support import PROJECT
from tests.watching.test_watch import HOUR, steps


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(PROJECT))


def start(*words, stdin=subprocess.DEVNULL):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-m", "logtui", *words], stdin=stdin, **pipes)


@pytest.mark.parametrize(("text", "status"), [(GREEN, 0), (RED, 1), (steps(1, 5).encode(), 1)])
def test_a_log_that_has_long_been_quiet_is_reported_at_once(capsys, text, status):
    os.utime(write("job.log", text), (time.time() - 2 * HOUR,) * 2)
    assert main(["-f", "job.log", "--check"]) == status
    out, errors = capsys.readouterr()
    assert "job.log" in out
    assert (errors == "logtui: no progress for 2h 00m\n") is text.startswith(b"step")


def test_any_report_waits_for_the_file_and_its_ending():
    with start("-f", "job.out", "job.err", "--json", "--stall", "1s") as process:
        write("job.out", RED)
        report = json.loads(process.communicate(timeout=PATIENCE_SECONDS)[0])
    assert (process.returncode, report["verdict"]) == (0, "failed")


@pytest.mark.parametrize("on_a_terminal", [False, True])
def test_ctrl_c_reports_on_what_was_read(on_a_terminal):
    ours, theirs = pty.openpty()
    stdin = theirs if on_a_terminal else subprocess.DEVNULL
    path = write("job.log", steps(1, 5).encode())
    with start("-f", path, "--check", "--json", stdin=stdin) as process:
        watcher = psutil.Process(process.pid)
        until(lambda: any(file.path.endswith(path) for file in watcher.open_files()))
        until(lambda: all(time.sleep(0.02) or watcher.status() == "sleeping" for _ in range(5)))
        append(path, steps(6, 7).encode())
        process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate(timeout=PATIENCE_SECONDS)[0])
    os.close(ours), os.close(theirs)
    # A shell skips `|| scancel` only after a command that died of the signal.
    assert process.returncode == (-signal.SIGINT if on_a_terminal else 130)
    assert (report["verdict"], report["lines"]) == ("incomplete", 7)


@pytest.mark.parametrize(("script", "status"), [("echo one; exit 7", 7), ("echo one; sleep 99", 1)])
def test_a_command_is_awaited_or_stopped_when_it_stalls(capsys, script, status):
    stall = "0.5s" if "sleep" in script else "1m"
    assert main(["-f", "--check", "--stall", stall, "--", "sh", "-c", script]) == status
    assert ("no progress for" in capsys.readouterr().out) is (status == 1)


@pytest.mark.parametrize("words", [("-f", "--stall", "10"), ("-f", "--stall=0s"), ("--stall=9m",)])
def test_a_stall_needs_a_unit_and_following(capsys, words):
    assert main(["job.log", *words]) == 2
    assert "--stall" in capsys.readouterr().err
