"""A report still comes when a signal ends the input."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.logs import pytest_run
from tests.support import PROJECT, as_bytes

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
LOGTUI = [sys.executable, "-m", "logtui"]
GREEN = as_bytes(pytest_run({"test_a": "PASSED"}))


def signalled(folder, number, *words, **options):
    """The status and the output of a logtui that gets a signal once the file `ready` exists."""
    (folder / "green.log").write_bytes(GREEN)
    with subprocess.Popen(
        [*LOGTUI, *words],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(PROJECT)},
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    ) as process:
        while not (folder / "ready").exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
        process.send_signal(number)  # as `timeout` does
        return process.wait(60), process.stdout.read().decode()


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
def test_a_command_hears_the_signal_and_its_last_words_are_reported(tmp_path, name):
    number = getattr(signal, name)
    script = "trap 'echo last words; exit' TERM INT; cat green.log; touch ready; while sleep 0.1; do :; done"
    status, out = signalled(tmp_path, number, "--lines", "--", "sh", "-c", script)
    assert (status, out.startswith(GREEN.decode())) == (128 + number, True)
    assert out.endswith("last words\n")


def test_a_command_that_ignores_signals_is_killed_and_does_not_pass(tmp_path):
    script = "trap '' TERM; cat green.log; touch ready; sleep 600"
    status, out = signalled(tmp_path, signal.SIGTERM, "--summary", "--", "sh", "-c", script)
    assert (status, "1 passed" in out, "✓ PASSED" in out) == (143, True, False)
    assert "stopped by SIGTERM" in out


def test_a_pipe_that_stays_open_is_reported_as_incomplete(tmp_path):
    # More than a pipe holds, so that logtui is reading by the time that all of it is written.
    script = "import sys, time; print('x\\n' * 500_000, flush=True); sys.stdout.buffer.write(%r); sys.stdout.flush(); open('ready', 'w'); time.sleep(600)"
    command = [sys.executable, "-c", script % GREEN]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as producer:
        try:
            status, out = signalled(tmp_path, signal.SIGTERM, "--json", stdin=producer.stdout)
        finally:
            producer.kill()
    report = json.loads(out)
    assert (status, report["verdict"], report["partial"]) == (143, "incomplete", True)
    assert report["counts"]["passed"] == 1
