"""The real command in a real terminal."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time

import pytest

from tests.logs import RED_JOB
from tests.support import CORPUS, PROJECT, needs_corpus

pytestmark = pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
LOGTUI = f"{shlex.quote(sys.executable)} -m logtui"
PATIENCE_SECONDS = 30


def wait_for(condition, describe=lambda: ""):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.05)


def is_alive(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


class Terminal:
    def __init__(self, folder):
        self.folder = folder

    def tmux(self, *words):
        command = [
            "tmux",
            "-u",
            "-f",
            os.devnull,
            "-L",
            f"logtui-test-{os.getpid()}-{self.folder.name}",
            *words,
        ]
        environment = {**os.environ, "PYTHONPATH": str(PROJECT), "SHELL": "/bin/sh"}
        return subprocess.run(
            command, capture_output=True, text=True, env=environment, cwd=self.folder
        ).stdout

    def run(self, command):
        script = f'before=$(stty -g); {command}; status=$?; [ "$before" = "$(stty -g)" ] && echo "restored, exit $status"; sleep 60'
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", script)

    def run_with_pid(self, arguments, before=""):
        self.run(f"{before}sh -c {shlex.quote(f'echo $$ > pid; exec {LOGTUI} {arguments}')}")
        wait_for(lambda: (self.folder / "pid").exists() and (self.folder / "pid").read_text())
        return int((self.folder / "pid").read_text())

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def expect(self, text):
        wait_for(lambda: text in self.screen(), self.screen)

    def expect_exit(self, status):
        self.expect(f"restored, exit {status}")
        assert (
            self.tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}") == "001\n"
        )
        assert "Traceback" not in self.screen()


@pytest.fixture
def terminal(tmp_path):
    (tmp_path / "job.log").write_bytes(RED_JOB)
    terminal = Terminal(tmp_path)
    yield terminal
    terminal.tmux("kill-server")


@pytest.mark.parametrize(
    "command",
    [
        f"{LOGTUI} job.log",
        f"cat job.log | {LOGTUI}",
        f"NO_COLOR=1 LC_ALL=C {LOGTUI} job.log 2>/dev/null",
    ],
    ids=["file", "pipe", "bare"],
)
def test_it_opens_on_the_cause_takes_keys_and_quits(terminal, command):
    terminal.run(command)
    terminal.expect("E       assert 14 == 17")
    terminal.tmux("send-keys", "/", "Collecting", "Enter", "e", "e")
    terminal.expect("reason 2/2")
    terminal.tmux("send-keys", "q")
    terminal.expect_exit(0)


def test_y_reaches_the_terminals_clipboard(terminal):
    terminal.run(f"env -u DISPLAY -u WAYLAND_DISPLAY {LOGTUI} job.log")
    terminal.tmux("set", "-g", "set-clipboard", "on")
    terminal.expect("reason 1/2")
    terminal.tmux("send-keys", "V", "y")
    wait_for(lambda: terminal.tmux("show-buffer") == "E       assert 14 == 17")


def test_a_tiny_window_a_byte_that_is_not_utf_8_and_ctrl_c(terminal):
    terminal.run(f"{LOGTUI} job.log")
    terminal.expect("reason 1/2")
    terminal.tmux("resize-window", "-x", "20", "-y", "5")
    wait_for(
        lambda: "reason 1/2 · assertion" not in terminal.screen() and "FAILED" in terminal.screen(),
        terminal.screen,
    )
    terminal.tmux("resize-window", "-x", "80", "-y", "24")
    terminal.tmux("send-keys", "-H", "e9", "65")
    terminal.expect("reason 2/2")
    terminal.tmux("send-keys", "C-c")
    terminal.expect_exit(0)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_restores_the_terminal(terminal, name):
    pid = terminal.run_with_pid("job.log")
    terminal.expect("FAILED")
    os.kill(pid, getattr(signal, name))
    terminal.expect_exit(128 + getattr(signal, name))


@pytest.mark.parametrize("before", ["", "trap '' HUP; "], ids=["signalled", "SIGHUP ignored"])
def test_a_closed_terminal_ends_the_viewer_and_its_command(terminal, before):
    pid = terminal.run_with_pid("-- sh -c 'echo $$ > child; echo started; exec sleep 300'", before)
    terminal.expect("│ started")
    child = int((terminal.folder / "child").read_text())
    terminal.tmux("kill-server")
    wait_for(lambda: not is_alive(pid) and not is_alive(child))


def test_a_commands_status_is_shown_and_returned(terminal):
    terminal.run(f"{LOGTUI} -- sh -c 'echo done; exit 3'")
    terminal.expect(" exit 3 ")
    terminal.tmux("send-keys", "q")
    terminal.expect_exit(3)


@pytest.mark.parametrize("command", [f"{LOGTUI} -- cat job.log", f"cat job.log | {LOGTUI}"])
def test_quitting_leaves_the_summary(terminal, command):
    terminal.run(command)
    terminal.expect("reason 1/2")
    terminal.tmux("send-keys", "q")
    terminal.expect_exit(0)
    assert "assert 14 == 17" in terminal.screen()


def test_interrupting_editing_and_running_again(terminal):
    (terminal.folder / "job.py").write_text("import time\nprint('asleep')\ntime.sleep(600)\n")
    # An editor that needs the terminal's keys, and mends the program.
    editor = 'echo "editing $1 ${2##*/}"; read text; echo "print(\'$text\')" > "$2"'
    (terminal.folder / "editor").write_text(editor)
    terminal.run(f"VISUAL='sh editor' {LOGTUI} -- {shlex.quote(sys.executable)} job.py")
    terminal.expect("│ asleep")
    terminal.tmux("send-keys", "C-c")
    terminal.expect("exit 130")
    terminal.expect("KeyboardInterrupt")
    terminal.tmux("send-keys", "O")
    terminal.expect("editing +3 job.py")
    terminal.tmux("send-keys", "awake", "Enter")
    terminal.expect("KeyboardInterrupt")
    terminal.tmux("send-keys", "R")
    terminal.expect("+ awake")
    terminal.expect("exit 0")
    terminal.tmux("send-keys", "q")
    terminal.expect_exit(0)


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")
@pytest.mark.parametrize(
    "command",
    [
        f"(cat job.log; sleep 600) | {LOGTUI}",
        f"sh -c '{LOGTUI} job.log; true'",  # as under make
        f"{LOGTUI} -- sh -c 'cat job.log; sleep 600'",
    ],
    ids=["pipe", "parent", "command"],
)
def test_ctrl_z_gives_the_shell_back_and_fg_returns(terminal, command):
    terminal.run("bash --norc -i")
    terminal.tmux("send-keys", command, "Enter")
    terminal.expect("✗ FAILED")
    terminal.tmux("send-keys", "C-z")
    terminal.expect("Stopped")
    terminal.tmux("send-keys", "bg; sleep 0.5; echo shell $((6 * 7))", "Enter")
    terminal.expect("shell 42")
    terminal.tmux("send-keys", "fg", "Enter")
    terminal.expect("✗ FAILED")
    terminal.tmux("send-keys", "?")
    terminal.expect("all keys")


def test_following_waits_for_the_file(terminal):
    terminal.run(f"{LOGTUI} -f later.log")
    terminal.expect("waiting for")
    (terminal.folder / "later.log").write_text("here now\n")
    terminal.expect("here now")


@needs_corpus
def test_a_real_pytorch_failure_is_on_screen_with_no_key_pressed(terminal):
    terminal.run(f"{LOGTUI} {CORPUS}/pytorch/2023-dynamo-test_ops-fail-plus-flaky.log")
    terminal.expect("KeyError: 'dim")
    assert "test_out_warning__refs_cat_cpu" in terminal.screen()
