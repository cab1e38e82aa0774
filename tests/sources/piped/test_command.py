import sys

import psutil
import pytest

from logtui.sources.errors import InputError
from logtui.sources.piped import command
from tests.sources.helpers import numbered, python, texts, until, write

SLEEPER = [sys.executable, "-c", "import time; time.sleep(60)"]
# Prints its own pid, a child's in a session of its own, and that of an orphan.
FAMILY = f"""
import os, subprocess, time
child = subprocess.Popen({SLEEPER}, start_new_session=True)
orphan = subprocess.check_output(["sh", "-c", "sleep 60 >/dev/null & echo $!"])
os.write(1, b"%d %d %s" % (os.getpid(), child.pid, orphan))
time.sleep(60)
"""


def running(code):
    return [sys.executable, "-c", code]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def processes_printed_by(inputs):
    until(lambda: b"".join(texts(inputs)).endswith(b"\n"))
    return [psutil.Process(int(pid)) for pid in texts(inputs)[0].split()]


def test_both_streams_are_a_terminal_and_arguments_meet_no_shell(read):
    code = "import os, sys; print(os.isatty(1), sys.argv[1:]); print(os.isatty(2), file=sys.stderr); exit(3)"
    inputs = read(command=[*running(code), "$HOME; *"])
    assert texts(inputs) == [b"True ['$HOME; *']\nTrue\n"]
    assert (inputs.exit_status, inputs.running, inputs.sources[0].ended) == (3, False, True)


def test_output_arrives_while_the_command_runs(opened):
    inputs = opened(command=running("import time; print('one'); time.sleep(60)"), live=True)
    until(lambda: texts(inputs) == [b"one\n"])
    assert (inputs.running, inputs.exit_status) == (True, None)


def test_all_of_a_large_output_is_read(read):
    assert texts(read(command=["cat", write("big", numbered(50_000))])) == [numbered(50_000)]


def test_death_by_a_signal_is_128_and_its_number(read):
    assert read(command=["sh", "-c", "kill -KILL $$"]).exit_status == 137


def test_a_command_that_cannot_start_is_refused(opened):
    with pytest.raises(InputError, match=r"^cannot run \./absent: No such file or directory$"):
        opened(command=["./absent"])
    with pytest.raises(InputError, match=r"^cannot run \./text: Permission denied$"):
        opened(command=[write("./text", b"")])


def test_output_that_comes_after_the_exit_is_read(read):
    inputs = read(command=["sh", "-c", "(sleep 0.3; echo late) & exit 3"])
    assert (texts(inputs), inputs.exit_status, inputs.notices) == ([b"late\n"], 3, [])


def test_a_daemon_that_keeps_writing_is_cut_off_with_a_notice(read, monkeypatch):
    monkeypatch.setattr(command, "LINGER_SECONDS", 0.1)
    inputs = read(command=["sh", "-c", "while echo tick; do sleep 0.05; done &"])
    assert (inputs.partial, "still writing" in inputs.notices[0]) == (True, True)


def test_a_silent_daemon_gets_a_notice_and_is_stopped_at_close(read, monkeypatch):
    monkeypatch.setattr(command, "QUIET_SECONDS", 0.1)
    inputs = read(command=["sh", "-c", "sleep 600 & echo $!"])
    (sleeper,) = processes_printed_by(inputs)
    assert (inputs.exit_status, is_alive(sleeper)) == (0, True)
    assert (inputs.partial, "holds the command's output open" in inputs.notices[0]) == (False, True)
    inputs.close()
    assert not is_alive(sleeper)


def test_close_leaves_no_orphan(opened):
    inputs = opened(command=running(FAMILY), live=True)
    family = processes_printed_by(inputs)
    assert [is_alive(process) for process in family] == [True] * 3
    inputs.close()
    assert [is_alive(process) for process in family] == [False] * 3
    assert (inputs.exit_status, inputs.running) == (143, False)


def test_a_command_that_ignores_sigterm_is_killed(opened):
    inputs = opened(command=["sh", "-c", "trap '' TERM; echo $$; exec sleep 60"], live=True)
    (stubborn,) = processes_printed_by(inputs)
    inputs.close()
    assert not is_alive(stubborn)


def test_no_orphan_is_left_when_logtui_itself_is_killed():
    code = f"""
        import time
        inputs = open_inputs([], command={running(FAMILY)!r})
        while not any(source.size for source in inputs.sources):
            time.sleep(0.01)
            inputs.poll()
        print(inputs.sources[0].read(0, 99).decode(), flush=True)
        time.sleep(60)
    """
    with python(code, start_new_session=True) as process:  # so without a terminal, too
        family = [psutil.Process(int(pid)) for pid in process.stdout.readline().split()]
        process.kill()
    assert len(family) == 3
    until(lambda: not any(map(is_alive, family)))
