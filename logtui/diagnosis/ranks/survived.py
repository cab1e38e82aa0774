"""Which errors the job survived: those that progress follows.

Output is buffered and ranks are not in step, so a few lines of progress can come after a fatal
error. How many it takes depends on how sure it is that the error ended a process.
"""

from collections import defaultdict
from itertools import islice

import numpy as np

from logtui.diagnosis.progress import ends_happily, shows_progress
from logtui.diagnosis.ranks.events import Event
from logtui.diagnosis.ranks.output import AttemptOutput
from logtui.diagnosis.scoring.output import Landmarks
from logtui.model import kinds
from logtui.model.failure import Origin
from logtui.model.slicing import paced
from logtui.model.speakers import NO_RANK
from logtui.parsers.text.likeness import message_shape
from logtui.parsers.text.patterns import lazy

# Lines of progress that show an error to be survived: one that need not be fatal, ...
AFTER_HANDLED = 3
# ... one that ended a process or a launch, where no launcher confirms it later, ...
AFTER_FATAL = 20
# ... and one that a launcher confirms: about what a dying process flushes from its buffer.
AFTER_CONFIRMED = 200
# A program that logs an exception and then exits prints no more than this on its way out.
PARTING_LINES = 8

# An exception whose traceback was cut off, or lost among those of other ranks.
_RAISED = lazy(r"[\w.]{1,200}Error: ")


def standing(output: AttemptOutput) -> list[Event]:
    """The events that the job did not survive."""
    events = [e for e in paced(output.events) if not e.says(kinds.LAUNCH, kinds.SUCCEEDED)]
    if output.is_stderr:  # no progress is seen there, so only the last logged exception counts
        events = [e for e in events[:-1] if e.known or e.fatal or e.uncaught] + events[-1:]
    # A server that was asked to stop loses its workers, and says so.
    asked = next((e.line for e in events if e.says(kinds.SHUTDOWN)), output.stop)
    events = [e for e in events if e.line < asked or e.uncaught or not e.says(kinds.PASSED_ON)]
    has_ending = any(event.launcher and event.fatal for event in events)
    kept: list[Event] = []
    waiting: list[Event] = []
    for event in paced(events):
        if has_ending and event.launcher:
            kept += [*_unsurvived(output, waiting, event.line, confirmed=True), event]
            waiting = []
        else:
            waiting.append(event)
    return kept + _unsurvived(output, waiting, output.stop, confirmed=False)


def ends_badly(output: AttemptOutput, events: list[Event]) -> bool:
    """Whether these standing events prove that the job failed."""
    if any(event.fatal for event in events):
        return True
    raised = [e for e in events if not e.spotted or _RAISED.match(e.failure.message)]
    if not raised or raised[-1].failure.origin is Origin.BYSTANDER:
        return False
    after = output.part(raised[-1].line + 1, output.stop)
    if raised[-1].failure.origin is Origin.INTERPRETER:
        # A progress bar draws itself once more as the interpreter exits.
        return not after.progresses(max(AFTER_HANDLED, _lag(output)))
    rest = list(islice(after.texts(), PARTING_LINES + 1))
    goes_on = len(rest) > PARTING_LINES or any(shows_progress(t) or ends_happily(t) for t in rest)
    return not (goes_on or output.is_stderr)


def _lag(output: AttemptOutput) -> int:
    """Each of the other ranks may print a step or two more."""
    return 2 * int(output.tree.speakers.rank_by_speaker().max())


def _unsurvived(
    output: AttemptOutput, events: list[Event], stop: int, confirmed: bool
) -> list[Event]:
    """`confirmed`: a launcher reports a failure at `stop`."""
    if not events:
        return events
    enough = max(AFTER_CONFIRMED if confirmed else AFTER_FATAL, _lag(output))
    last = islice(output.part(events[0].line + 1, stop).progress(-1), enough)
    progress, by_rank = Landmarks(sorted(last)), defaultdict[int, Landmarks](Landmarks)
    for line in paced(progress):
        by_rank[output.tree.speakers.rank_of_line(line)].append(line)

    kept = []
    outlived: set[str] = set()
    for event in paced(events):
        after = own = progress.after(event.line)
        if event.rank != NO_RANK:
            own = by_rank[event.rank].after(event.line) + by_rank[NO_RANK].after(event.line)
        words = message_shape(event.failure.message)
        routine = own > 0 and words in outlived and not (confirmed or event.fatal)
        handled = own >= AFTER_HANDLED and not (event.fatal or event.uncaught)
        survived = after >= enough or routine or handled
        if not survived or event.failure.proof or (confirmed and _ended_its_rank(output, event)):
            kept.append(event)
        else:
            outlived.add(words)
    return kept


def _ended_its_rank(output: AttemptOutput, event: Event) -> bool:
    """Others may go on for long, as where ranks seldom meet, but this one never spoke again."""
    if event.rank == NO_RANK or not event.uncaught:
        return False
    speakers = output.tree.speakers
    own = speakers.rank_by_speaker() == event.rank
    later = speakers.of_line.array[event.line + PARTING_LINES + 1 : output.stop]
    # A rank that survived is soon heard from, so look near before looking far.
    return not any(own[part].any() for part in np.split(later, [10**3, 10**5]))
