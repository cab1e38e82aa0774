"""Decides, from a growing log and a clock, whether its job has ended, failed or stalled.

A false alarm may cancel a healthy job, and a late one costs minutes. So nothing is decided while
there is progress, and the less the log states, the longer it must have been quiet.
"""

from collections import Counter
from enum import Enum, auto

from logtui.diagnosis.verdict import INFERRED
from logtui.loading.log import Log
from logtui.model import kinds
from logtui.model.failure import FailureLine, Origin
from logtui.model.status import BAD, Status, Verdict
from logtui.model.tree import ROOT
from logtui.query import wording
from logtui.query.cluster.facts import ClusterFacts
from logtui.query.cluster.metrics import LOSS
from logtui.query.query import Query
from logtui.query.times.timing import silences
from logtui.watching.last_lines import LastLines, Stop, read_last_lines
from logtui.watching.progress import ProgressReader

# Without `--stall`, a stall is this many times the longest pause so far, and at least this long.
STALL_FACTOR, MIN_STALL_SECONDS = 4, 30 * 60
# Before its first step a job may compile or prepare data, and has shown no pause to go by.
MIN_STALL_SECONDS_AT_START = 60 * 60
# A longer gap between timestamps is likelier to be a wait in the queue, or another time zone.
MAX_STAMPED_PAUSE = 3 * 3600
# After a stated ending, a script may still retry or go on to its next command. It gets this long,
# or more, up to the second figure, if the job has been slow or has been watched for long.
MIN_GRACE_SECONDS, MAX_GRACE_SECONDS = 10, 10 * 60
GRACE_SHARE = 0.1
# An uncaught exception may have been a child process's, which the job outlives.
MIN_CRASH_GRACE_SECONDS = 2 * 60
# A job that says it has finished may still save its work in silence.
MIN_CLOSING_GRACE_SECONDS = 2 * 60
# A requeued job may print for this long as it dies. Slurm waits longer to start it again.
DYING_SECONDS = 90
# A loss stays NaN once this many readings are, or three that span this many steps.
NAN_READINGS, NAN_STEPS = 10, 100
# Mixed precision overflows in a job's first steps, so one with no finite loss yet gets longer.
NAN_FACTOR_AT_START = 3

_STATED_KINDS = (kinds.EXIT_CODE, kinds.GAVE_UP)


class State(Enum):
    GOING = auto()
    ENDED = auto()  # the verdict says how
    STALLED = auto()


class JobWatch:
    def __init__(self, log: Log, stall_seconds: float | None) -> None:
        self.state = State.GOING
        self.quiet_seconds = 0.0  # since the last progress
        self.longest_pause = 0.0  # of those that were seen to end
        self.progress = ProgressReader(only_steps=stall_seconds is not None)
        self._log, self._stall_seconds = log, stall_seconds
        self._lines = log.lines
        self._began: float | None = None
        self._progressed = 0.0
        self._queued_at: float | None = None
        self._stamped_pause: float | None = None  # the longest before the watch began
        self._last_lines: tuple[object, LastLines] | None = None

    def update(self, now: float) -> State:
        """Call it on a log that has been polled and indexed. `now` is as `time.time` gives it."""
        log, inputs = self._log, self._log.inputs
        if self._lines is not log.lines:  # all is read anew
            self._lines, self._began = log.lines, None
            self.progress = ProgressReader(only_steps=self._stall_seconds is not None)
        progressed = self.progress.look(log)
        is_first = self._began is None
        if self._began is None:
            self._began = now
            self._progressed = min(inputs.last_written or now, now)
        elif progressed:
            self.longest_pause = max(self.longest_pause, now - self._progressed)
            self._progressed, self.state = now, State.GOING
        if (is_first or not progressed or self._queued_at) and not inputs.tells_ending:
            self._track_queue(now, progressed and not is_first)
        if self._queued_at or not self._expects_output():
            self._progressed = now
        self.quiet_seconds = now - self._progressed
        if log.settled:
            self.state = self._decide(now - self._began)
        return self.state

    def describe_stall(self, facts: ClusterFacts) -> list[str]:
        """Only what is known: for how long, who is behind, and the last error."""
        parts = [f"no progress for {self.quiet_for}"]
        furthest = max((group.step or 0 for group in facts.states), default=0)
        late = (g for g in facts.states if g.step is not None and g.step < furthest)
        if behind := [rank for group in late for rank in group.ranks]:
            parts.append(f"{wording.ranks(behind)} behind")
        if error := self._read_last_lines().error:
            parts.append(f"last error: {error}")
        return parts

    @property
    def quiet_for(self) -> str:
        seconds = int(self.quiet_seconds)
        if seconds < 3600:
            return f"{seconds}s" if seconds < 120 else f"{seconds // 60}m"
        return wording.span(seconds)

    def _expects_output(self) -> bool:
        """Not before there is a file, nor while the job is in a queue."""
        inputs = self._log.inputs
        return bool(inputs.sources or inputs.running) and not (inputs.busy or inputs.output_paused)

    def _track_queue(self, now: float, progressed: bool) -> None:
        if progressed and self._queued_at and now - self._queued_at > DYING_SECONDS:
            self.progress.last_step_line = len(self._log.lines) - 1  # it has started again
        is_queued = self._read_last_lines().stop is Stop.QUEUED
        self._queued_at = (self._queued_at or now) if is_queued else None

    def _decide(self, watched: float) -> State:
        inputs, quiet = self._log.inputs, self.quiet_seconds
        all_ended = bool(inputs.sources) and all(source.ended for source in inputs.sources)
        if not (inputs.running or inputs.busy) and (inputs.tells_ending or all_ended):
            return State.ENDED
        if quiet < min(MIN_GRACE_SECONDS, self._stall_seconds or MIN_GRACE_SECONDS):
            return State.GOING
        stop, too_long = self._read_last_lines().stop, self._is_too_long(quiet)
        grace = min(max(2 * self.longest_pause, watched * GRACE_SHARE), MAX_GRACE_SECONDS)
        has_failed = self._verdict is Verdict.FAILED
        # A pipe, a command or Slurm will tell when it is over, so there is no hurry with those.
        may_go_on = inputs.running or (stop is Stop.MAY_RETURN and has_failed)
        if self._states_ending(stop) and (too_long or (quiet >= grace and not may_go_on)):
            return State.ENDED
        if self._crashed() and not may_go_on:
            if too_long and len(self._log.tree.speakers.ranks()) > 1:
                return State.STALLED  # the other ranks may be hanging on
            if too_long or self._outlasts(max(MIN_CRASH_GRACE_SECONDS, grace), 2):
                return State.ENDED
        is_finished = stop is Stop.FINISHED and not (may_go_on or has_failed)
        if is_finished and self._outlasts(max(MIN_CLOSING_GRACE_SECONDS, grace), STALL_FACTOR):
            return State.ENDED
        if not too_long:
            return State.GOING
        return State.ENDED if self._read_last_lines().closed else State.STALLED

    def _is_too_long(self, quiet: float) -> bool:
        if self._stall_seconds is not None:
            return quiet >= self._stall_seconds
        least = MIN_STALL_SECONDS if self.progress.has_steps else MIN_STALL_SECONDS_AT_START
        return self._outlasts(least, STALL_FACTOR)

    def _outlasts(self, seconds: float, factor: int) -> bool:
        """Whether the silence is this long, and that many times any pause of the job's."""
        if self.quiet_seconds < max(seconds, factor * self.longest_pause):
            return False
        if self._stamped_pause is None:
            found = silences(Query(self._log), 1)
            self._stamped_pause = min(found[0].seconds, MAX_STAMPED_PAUSE) if found else 0.0
        return self.quiet_seconds >= factor * self._stamped_pause

    def _states_ending(self, stop: Stop) -> bool:
        tree = self._log.tree
        if self._verdict is not Verdict.FAILED:
            return self._verdict is Verdict.PASSED
        if stop is Stop.GAVE_UP or any(f.kind in _STATED_KINDS for f in self._stated_failures()):
            return True
        tests_failed = any(tree.counts(ROOT)[status] for status in BAD)
        is_over = tests_failed and Status.UNFINISHED not in tree.statuses.array[: tree.size]
        return is_over and bool(self._stated_failures())

    def _crashed(self) -> bool:
        recent = (f for f in self._stated_failures() if f.line >= self.progress.last_step_line)
        return any(failure.origin is Origin.INTERPRETER for failure in recent)

    @property
    def _verdict(self) -> Verdict:
        return self._log.outcome.verdict if self._log.outcome else Verdict.UNKNOWN

    def _stated_failures(self) -> tuple[FailureLine, ...]:
        """Empty where the verdict is only inferred from the last lines: the job may well go on."""
        outcome = self._log.outcome
        failures = outcome.failures if outcome and outcome.verdict is Verdict.FAILED else ()
        return () if any(INFERRED in failure.evidence for failure in failures) else failures

    def _read_last_lines(self) -> LastLines:
        lines, outcome = self._log.lines, self._log.outcome
        restarted = outcome.attempts[-1].lines.start if outcome and outcome.attempts else 0
        floor = max(self.progress.last_step_line, restarted)
        state = len(lines), lines.revision, floor
        if self._last_lines is None or self._last_lines[0] != state:
            self._last_lines = state, read_last_lines(lines, floor)
        return self._last_lines[1]


def loss_stays_nan(facts: ClusterFacts) -> bool:
    loss = next((each for each in facts.metrics if each.name == LOSS), None)
    if loss is None:
        return False
    since = loss.lost_steps()
    factor = 1 if len(since) < len(loss) else NAN_FACTOR_AT_START
    # Ranks that print no step would each count as a reading.
    readings = max(Counter(reading.rank for reading in since).values(), default=0)
    steps = since[-1].turn.step - since[0].turn.step if since else 0
    return readings >= NAN_READINGS * factor or (readings >= 3 and steps >= NAN_STEPS * factor)
