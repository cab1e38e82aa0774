"""The process between logtui and a command, which sees to it that nothing outlives logtui.

    python supervisor.py LIFELINE REPORTS COMMAND...

LIFELINE is a pipe that closes when logtui stops the command or dies, even by SIGKILL. Until then,
each byte on it is a signal for the command. On the pipe REPORTS goes one line when the command has
started (empty, or why it could not) and one with its exit status.
This file is run as a script, and imports nothing of logtui.
"""

import contextlib
import os
import signal
import sys
import threading
import time

# Between SIGTERM and SIGKILL: time to stop workers, yet short enough to wait for on quitting.
GRACE_SECONDS = 2.0
_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    lifeline, reports, command = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]
    os.set_inheritable(lifeline, False)
    os.set_inheritable(reports, False)
    _adopt_orphans()
    try:
        # Python ignores the first two, and a shell's `&` the third. The command must heed them.
        defaults = (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT)
        pid = os.posix_spawnp(command[0], command, os.environ, setpgroup=0, setsigdef=defaults)
    except (OSError, ValueError) as error:
        os.write(reports, f"{getattr(error, 'strerror', error)}\n".encode())
        return
    os.write(reports, b"\n")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for output in (1, 2):  # or the command's output would never end
        os.dup2(nowhere, output)
    reaper = threading.Thread(target=_reap, args=[pid, reports], daemon=True)
    reaper.start()
    while order := os.read(lifeline, 1):
        with contextlib.suppress(OSError):
            os.killpg(pid, order[0])
    _end_descendants()
    reaper.join(GRACE_SECONDS)


def _adopt_orphans() -> None:
    """On Linux, a process whose parent dies then stays a descendant of this one."""
    if sys.platform == "linux":
        with contextlib.suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _reap(command: int, reports: int) -> None:
    with contextlib.suppress(ChildProcessError):
        while True:
            pid, status = os.wait()
            if pid == command:
                code = os.waitstatus_to_exitcode(status)
                with contextlib.suppress(BrokenPipeError):
                    os.write(reports, b"%d\n" % (code if code >= 0 else 128 - code))


def _end_descendants() -> None:
    import psutil

    def is_left(process: psutil.Process) -> bool:
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False

    def in_this_session(process: psutil.Process) -> bool:
        try:
            return process.pid not in (0, os.getpid()) and os.getsid(process.pid) == os.getpid()
        except OSError:
            return False

    deadline = time.monotonic() + GRACE_SECONDS
    asked: set[psutil.Process] = set()
    while time.monotonic() < deadline + GRACE_SECONDS:
        # Workers often start sessions of their own, and elsewhere than on Linux orphans move away.
        found = {*psutil.Process().children(recursive=True), *asked}
        left = set(filter(is_left, found.union(filter(in_this_session, psutil.process_iter()))))
        if not left:
            return
        late = time.monotonic() > deadline
        for process in left if late else left - asked:
            with contextlib.suppress(psutil.Error):
                process.send_signal(signal.SIGKILL if late else signal.SIGTERM)
                process.resume()  # a stopped process would not act on it
        asked |= left
        time.sleep(0.01)


if __name__ == "__main__":
    main()
