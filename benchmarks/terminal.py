"""A program in a tmux pane, watched through tmux's control mode, which tells of output at once."""

import os
import re
import select
import shlex
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import psutil

WIDTH, HEIGHT = 160, 45
PATIENCE_SECONDS = 200
# The least time between two looks at the screen, so that looking takes little CPU from the program.
_LOOK_SECONDS = 0.002


class Terminal:
    def __init__(self, home: Path, environment: dict[str, str] | None = None) -> None:
        """`home` stands in for the user's, so that no program finds settings or a saved session."""
        kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        self._tmux = subprocess.Popen(
            [
                "tmux",
                "-u",
                "-f",
                os.devnull,
                "-S",
                str(home / "socket"),
                "-C",
                "new-session",
                "cat",
            ],
            cwd=home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env={
                **kept,
                "HOME": str(home),
                "LANG": "C.UTF-8",
                "SHELL": "/bin/sh",
                **(environment or {}),
            },
        )
        self._buffer = b""
        self._drawn = False
        self._reply()
        self._ask(f"refresh-client -C {WIDTH}x{HEIGHT}")
        self._ask("set -g remain-on-exit on")
        self.started = 0.0

    def start(self, command: Sequence[str]) -> None:
        started = time.monotonic()
        self._ask("respawn-pane -k " + shlex.join(command))
        self.process = psutil.Process(int(self._ask("display -p '#{pane_pid}'")))
        self.started = started  # only now, since `close` takes it to mean that there is a process

    def close(self) -> None:
        if self.started and self.process.is_running():
            self.process.kill()
        self._tmux.communicate(b"kill-server\n")

    def screen(self) -> str:
        self._drawn = False
        return self._ask("capture-pane -p")

    def press(self, *keys: str) -> float:
        """Keys by tmux's names; other words are typed. Returns when they were sent."""
        sent = time.monotonic()
        self._ask("send-keys " + shlex.join(keys))
        return sent

    def until(
        self, wanted: str | Callable[[str], object], patience: float = PATIENCE_SECONDS
    ) -> float:
        """Returns when the screen first showed a regex, or satisfied a test."""
        test = re.compile(wanted).search if isinstance(wanted, str) else wanted
        deadline = time.monotonic() + patience
        while not test(screen := self.screen()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{wanted} never appeared on:\n{screen}")
            time.sleep(_LOOK_SECONDS)
            while not self._drawn and self._line(0.1) is not None:
                pass
        return time.monotonic()

    def key_to_frame(self, key: str) -> float:
        """The bars are left out, since they change by themselves while a log loads."""
        before = self._ask(f"capture-pane -p -e -S 2 -E {HEIGHT - 2}")
        sent = self.press(key)
        while self._ask(f"capture-pane -p -e -S 2 -E {HEIGHT - 2}") == before:
            if self._line(5) is None or time.monotonic() - sent > 5:
                raise TimeoutError(f"{key} changed nothing on:\n{self.screen()}")
        return time.monotonic() - sent

    def rest(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._line(left)

    def until_idle(self) -> None:
        while True:
            before = self.cpu_seconds()
            self.rest(0.5)
            if self.cpu_seconds() - before < 0.1:
                return

    def has_ended(self) -> bool:
        try:
            return bool(self.process.status() == psutil.STATUS_ZOMBIE)
        except psutil.NoSuchProcess:
            return True

    def cpu_seconds(self) -> float:
        return float(sum(self.process.cpu_times()[:4]))

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    def _ask(self, command: str) -> str:
        assert self._tmux.stdin
        self._tmux.stdin.write(command.encode() + b"\n")
        return self._reply()

    def _reply(self) -> str:
        while not (self._line() or "").startswith("%begin"):
            pass
        lines = []
        while not (line := self._line() or "").startswith(("%end", "%error")):
            lines.append(line)
        if line.startswith("%error"):
            raise RuntimeError(f"tmux: {lines}")
        return "\n".join(lines)

    def _line(self, patience: float | None = None) -> str | None:
        assert self._tmux.stdout
        while b"\n" not in self._buffer:
            if not select.select([self._tmux.stdout], [], [], patience)[0]:
                return None
            if not (data := self._tmux.stdout.read(1 << 16)):
                raise RuntimeError("tmux has gone")
            self._buffer += data
        line, _, self._buffer = self._buffer.partition(b"\n")
        self._drawn |= line.startswith(b"%output")
        return line.decode(errors="replace")
