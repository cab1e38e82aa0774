"""Runs a command on a pseudo-terminal, so that its output stays unbuffered and coloured."""

import contextlib
import os
import select
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from io import FileIO

from logtui.sources.base import Inputs
from logtui.sources.errors import InputError, NoRoom
from logtui.sources.piped import supervisor
from logtui.sources.piped.pipes import has_input
from logtui.sources.reader_thread import ReaderThread
from logtui.sources.stream import PIECE_BYTES

# After the command has exited, its output is read to its end. A daemon may hold it open for ever,
# so reading stops after this much silence, or this long in all.
QUIET_SECONDS, LINGER_SECONDS = 5.0, 15.0
# On closing, how long the thread is given to hear the exit status.
_STATUS_SECONDS = 0.1
# The viewer's line numbers and scrollbar take this much of the terminal's width.
GUTTER_COLUMNS, MIN_COLUMNS = 11, 69
# On a terminal these tools start a pager, which would wait for a key for ever.
_NO_PAGERS = dict.fromkeys(("PAGER", "GIT_PAGER", "GH_PAGER", "SYSTEMD_PAGER"), "cat")


class Command(ReaderThread):
    def __init__(self, inputs: Inputs, command: Sequence[str]) -> None:
        super().__init__(inputs, " ".join(command), required=False)
        if os.name != "posix":
            raise InputError("running a command needs Linux or macOS; pipe its output in instead")
        self._status: int | None = None
        self._output, terminal = _open_terminal()
        (lifeline, orders), (reports, reporter) = os.pipe(), os.pipe()
        self._lifeline, self._reports = FileIO(orders, "w"), FileIO(reports)
        try:
            self._supervisor = subprocess.Popen(
                [sys.executable, "-P", supervisor.__file__, str(lifeline), str(reporter), *command],
                stdin=subprocess.DEVNULL if os.isatty(0) else None,  # the keys are the viewer's
                stdout=terminal,
                stderr=terminal,
                pass_fds=(lifeline, reporter),
                env={"TERM": "xterm-256color", **os.environ, **_NO_PAGERS},
                start_new_session=True,
            )
        finally:
            for descriptor in (terminal, lifeline, reporter):
                os.close(descriptor)
        if (answer := self._reports.readline()) != b"\n":
            self._release()
            self.close()
            reason = answer.decode(errors="replace").strip() or "it did not start"
            raise InputError(f"cannot run {command[0]}: {reason}")
        self.start(self._work)

    def poll(self) -> None:
        super().poll()
        if self.finished:
            self.inputs.exit_status = self._status

    def send_signal(self, number: int) -> None:
        with contextlib.suppress(OSError, ValueError):  # it has been stopped
            self._lifeline.write(bytes([number]))

    def stop(self) -> None:
        self._lifeline.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._supervisor.wait(3 * supervisor.GRACE_SECONDS)

    def close(self) -> None:
        super().close()
        self.stop()
        self._done.wait(_STATUS_SECONDS)
        self.inputs.exit_status = self._status

    def _work(self) -> None:
        source, pieces = self.new_source(self.name), self._pieces()
        try:
            for piece in pieces:
                self.write(source, piece)
        except NoRoom as error:
            self.fail(error)
        finally:
            for _ in pieces:  # whatever happens, or the command would block
                pass
            self._release()

    def _pieces(self) -> Iterator[bytes]:
        watched = [self._output, self._reports.fileno()]
        while self._reports.fileno() not in select.select(watched, [], [])[0]:
            if piece := self._read():
                yield piece
            else:
                watched.remove(self._output)
        status = self._reports.readline()
        self._status = int(status) if status else 128 + abs(self._supervisor.wait() or 15)
        yield from self._late_pieces()

    def _late_pieces(self) -> Iterator[bytes]:
        deadline = time.monotonic() + LINGER_SECONDS
        while has_input(self._output, QUIET_SECONDS):
            if not (piece := self._read()):
                return
            yield piece
            if time.monotonic() > deadline:
                self.lose(
                    f"a background process was still writing {LINGER_SECONDS:g} s after the command"
                    " exited; the rest is not read"
                )
                return
        self.tell(
            "a background process holds the command's output open;"
            f" reading stopped after {QUIET_SECONDS:g} s of silence"
        )

    def _read(self) -> bytes:
        try:
            return os.read(self._output, PIECE_BYTES)
        except OSError:  # how Linux says that the other end is closed
            return b""

    def _release(self) -> None:
        os.close(self._output)
        self._reports.close()


def _open_terminal() -> tuple[int, int]:
    import termios

    try:
        ours, theirs = os.openpty()
    except OSError:  # some containers have none
        return os.pipe()
    modes = termios.tcgetattr(theirs)
    modes[1] &= ~termios.OPOST  # or LF would become CRLF
    termios.tcsetattr(theirs, termios.TCSANOW, modes)
    columns = shutil.get_terminal_size((136, 24)).columns - GUTTER_COLUMNS
    termios.tcsetwinsize(theirs, (24, max(columns, MIN_COLUMNS)))
    return ours, theirs
