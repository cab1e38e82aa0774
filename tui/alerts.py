"""A followed job's state, for someone who looks away: the bell, a notification and the title."""

import os
import time

from logtui.model.status import Verdict
from logtui.parsers.text.envelope import plain
from logtui.query.cluster.facts import known_facts
from logtui.query.secrets.shapes import masked
from logtui.tui.document.auto_cursor import AutoCursor
from logtui.tui.document.document import Document
from logtui.watching.watch import JobWatch, State

LOOK_SECONDS = 0.9
# A bell harms no job, so a verdict need only stand this long, or twice the job's longest pause.
RING_AFTER_SECONDS, MAX_RING_AFTER_SECONDS = 2.0, 60.0
MAX_NOTIFICATION = 200
SAVE_TITLE, RESTORE_TITLE = "\x1b[22;2t", "\x1b[23;2t"
RUNNING, STALLED = "RUNNING", "STALLED"


class Alerts:
    def __init__(self, document: Document, cursor: AutoCursor, stall_seconds: float | None) -> None:
        self.stall: list[str] = []  # what is known of it, while there is one
        self.watch = JobWatch(document.log, stall_seconds)
        self._document, self._cursor = document, cursor
        self._seen_running = document.log.inputs.running
        self._state = ""  # none until the log is followed
        self._has_rung = False
        self._next_look = 0.0
        self._first_size: int | None = None  # of the log, at the first look

    def update(self) -> str:
        """Returns what to send to the terminal, which is mostly nothing."""
        log, cursor = self._document.log, self._cursor
        is_followed = self._state or self._seen_running or cursor.live
        is_due = time.monotonic() >= self._next_look
        if not (is_followed and is_due and cursor.loaded and log.indexed):
            return ""
        self._next_look = time.monotonic() + LOOK_SECONDS
        self._first_size = log.size if self._first_size is None else self._first_size
        self._seen_running |= cursor.activity.grew or log.size != self._first_size
        self.watch.update(time.time())
        before, self._state = self._state, self._current_state()
        self.stall = self.watch.describe_stall(known_facts(log)) if self._state == STALLED else []
        if self._state == before:
            return ""
        title = _cleaned(f"{self._state} {log.inputs.title}")
        output = f"\x1b]2;{title} - logtui\x1b\\"
        # A log that had ended before it was opened is no news.
        is_news = self._state == STALLED or (self._state != RUNNING and self._seen_running)
        if is_news and not self._has_rung:
            output += "\a" + _notification(title, _cleaned(self._details()))
        self._has_rung = self._state != RUNNING and (is_news or self._has_rung)
        return output

    def _current_state(self) -> str:
        watch, verdict = self.watch, self._document.query.verdict
        if watch.state is State.STALLED:
            return STALLED
        patience = min(max(RING_AFTER_SECONDS, 2 * watch.longest_pause), MAX_RING_AFTER_SECONDS)
        has_stood = watch.quiet_seconds >= patience or self._state == "FAILED"
        if verdict is Verdict.FAILED and (has_stood or watch.state is State.ENDED):
            return "FAILED"
        if watch.state is State.ENDED:
            return "PASSED" if verdict is Verdict.PASSED else "ENDED"
        return RUNNING

    def _details(self) -> str:
        failures = self._document.query.all_failures
        return "; ".join(self.stall) or (failures[0].message if failures else "")


def _cleaned(text: str) -> str:
    printable = "".join(each if each.isprintable() else " " for each in plain(text))
    return masked(printable)[:MAX_NOTIFICATION]


def _notification(title: str, details: str) -> str:
    """Terminals know OSC 9 or OSC 777. Some know both, and would show it twice."""
    if os.environ.get("TERM", "").startswith(("foot", "rxvt")) or "VTE_VERSION" in os.environ:
        code = f"777;notify;{title.replace(';', ',')};{details}"
    else:
        code = f"9;{title}: {details}".removesuffix(": ")
    sequence = f"\x1b]{code}\x1b\\"
    if "TMUX" in os.environ:
        return "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + "\x1b\\"
    return sequence
