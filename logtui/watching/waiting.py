"""`-f` with a report: waits, with no screen, until there is something to report."""

import time
from collections.abc import Sequence

from logtui.loading.log import Log
from logtui.model.status import Verdict
from logtui.query.cluster.facts import facts_of
from logtui.sources.errors import InputError
from logtui.watching.watch import JobWatch, State, loss_stays_nan

# Between two looks it sleeps this many times as long as a look takes, within these bounds.
REST_FACTOR = 200
MIN_REST_SECONDS, MAX_REST_SECONDS = 0.25, 30.0
# A new watch looks often, so that a short job is not kept waiting; this share of its age at most.
REST_SHARE = 0.05


class Waiter:
    def __init__(self, log: Log, stall_seconds: float | None) -> None:
        self.stall = ""  # in words, if that is what ended the wait
        self._log, self._stall_seconds = log, stall_seconds
        self._watch = JobWatch(log, stall_seconds)

    def wait(self, signals: Sequence[int]) -> str:
        """Returns `stall`. After one of the `signals`, it waits only for a command's last words."""
        began = time.monotonic()
        while True:
            before = time.process_time()
            if self.look(time.time()) or (signals and not self._log.inputs.running):
                return self.stall
            most = min((time.monotonic() - began) * REST_SHARE, MAX_REST_SECONDS)
            rest = min((time.process_time() - before) * REST_FACTOR, most)
            wake = time.monotonic() + min(rest, (self._stall_seconds or most) / 4)
            time.sleep(MIN_REST_SECONDS)
            while not signals and time.monotonic() < wake:
                time.sleep(MIN_REST_SECONDS)

    def look(self, now: float) -> bool:
        """Read what has come, and say whether the wait is over."""
        log, watch = self._log, self._watch
        self._catch_up()
        if log.inputs.error and not log.inputs.running:
            raise InputError(log.inputs.error)
        if not log.settled:  # an archive or a download is still coming
            return False
        state = watch.update(now)
        if state is State.STALLED:
            self.stall = "; ".join(watch.describe_stall(facts_of(log)))
            self._give_up(self.stall)
        elif state is State.GOING:
            if not (watch.progress.saw_nan and loss_stays_nan(facts_of(log))):
                return False
            self._give_up("the loss is no longer a number, so the job's end was not awaited")
        return True

    def _give_up(self, why: str) -> None:
        self._log.inputs.notices.append(why)
        self._log.inputs.stated_verdict = Verdict.INCOMPLETE
        self._catch_up()

    def _catch_up(self) -> None:
        log = self._log
        log.poll()
        while not log.settled and not (log.inputs.busy and log.folded):
            log.step()
