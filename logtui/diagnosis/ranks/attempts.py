"""For a job that was restarted: how far each attempt got, and what ended it."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from logtui.diagnosis.ranks.events import gather
from logtui.diagnosis.ranks.hosts import on_their_hosts
from logtui.diagnosis.ranks.judge import JUDGED_KINDS, by_stage, weigh
from logtui.diagnosis.ranks.output import AttemptOutput, time_of
from logtui.diagnosis.ranks.restarts import by_attempt, may_be_restarted
from logtui.diagnosis.ranks.survived import standing
from logtui.model.failure import FailureLine
from logtui.model.outcome import AttemptResult, Outcome
from logtui.model.slicing import paced
from logtui.model.status import Kind, Verdict
from logtui.model.tree import Tree
from logtui.parsers.text.progress import read_progress

# An attempt's last step is on one of its last few lines of progress, or it counts no steps.
_LAST_PROGRESS = 200


def attempts_of(
    tree: Tree, reported: list[FailureLine], outcome: Outcome
) -> tuple[AttemptResult, ...]:
    """Those of the last stage that was restarted, even if it passed in the end."""
    judged = (f for f in reported if f.kind in JUDGED_KINDS) if may_be_restarted(tree) else ()
    for stage, candidates in reversed(by_stage(tree, judged).items()):
        if tree.enclosing(stage, Kind.TEST) is None:
            found = by_attempt(tree, stage, gather(tree, candidates))
            if len(found) > 1:
                return tuple(_attempts(tree, stage, found, outcome))
    return ()


def _attempts(
    tree: Tree, stage: int, found: list[list[AttemptOutput]], outcome: Outcome
) -> Iterator[AttemptResult]:
    # The source that reports the restarts has a part in each attempt. Others have one in the last.
    reporter, parent = found[0][0], None
    if any(each.source == reporter.source for each in found[-1]):
        parent = stage or tree.enclosing(tree.owner(reporter.start), Kind.SOURCE)
    for outputs in paced(found):
        main = next((each for each in outputs if each.source == reporter.source), outputs[0])
        verdict, failures, reached = outcome.verdict, outcome.failures, _last_step(outputs)
        if outputs is not found[-1]:
            events = [event for output in outputs for event in standing(output)]
            verdict, failures = Verdict.FAILED, on_their_hosts(tree, weigh(tree, stage, events)[:1])
            reached = reached or _last_step(_up_to(main, found[-1]))
        # A job that was only just restarted has printed nothing since.
        lines = range(min(main.start, main.stop - 1), main.stop)
        holder = parent if main.start < main.stop else None
        step, line = reached or (None, None)
        yield AttemptResult(verdict, lines, step, line, next(iter(failures), None), holder)


def _last_step(outputs: list[AttemptOutput]) -> tuple[int, int] | None:
    """The furthest of the sources' last steps, and its line."""
    reached = []
    for output in paced(outputs):
        for line in islice(output.progress(-1), _LAST_PROGRESS):
            if (found := read_progress(output.tree.lines.text(line))) and found.step is not None:
                reached.append((found.step, line))
                break
    return max(reached, default=None)


def _up_to(ended: AttemptOutput, last: list[AttemptOutput]) -> list[AttemptOutput]:
    """What the other sources had printed when an attempt ended, if their clocks tell."""
    tree = ended.tree
    end = next(filter(None, (time_of(tree, event.line) for event in reversed(ended.events))), None)

    def until_then(output: AttemptOutput) -> AttemptOutput:
        def time(line: int) -> float:
            before = next(output.part(output.start, line + 1).progress(-1), None)
            return 0 if before is None else time_of(tree, before) or float("inf")

        count = bisect_right(range(output.start, output.stop), end or 0, key=time)
        return output.part(output.start, output.start + count)

    return [until_then(output) for output in last if output.source != ended.source]
