"""Divides a job's output into attempts, where it was restarted, requeued or retried.

torchrun does not announce a restart at its usual log level. It says `failed (exitcode: 1)`, and
raises ChildFailedError at once if it is giving up. So a failure without that is a restart.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

from logtui.diagnosis.ranks.events import Event
from logtui.diagnosis.ranks.output import AttemptOutput
from logtui.diagnosis.ranks.survived import AFTER_FATAL
from logtui.model import kinds
from logtui.model.slicing import paced
from logtui.model.tree import ROOT, Tree
from logtui.parsers.errors.signatures.matching import read_message
from logtui.parsers.errors.signatures.signature import Part, Tier
from logtui.parsers.text.patterns import lazy

_AGENT = lazy(r"\d (\d{1,15}) \S{0,200}elastic/")
_ATTEMPT_FOLDER = lazy(r"(?:^|[/\\])attempt_(\d{1,6})[/\\]")  # of `torchrun --log-dir`
_RESUMES = lazy(r"\b(?:resum|restart|restor|load\w{0,3} (?:the |from )?checkpoint)")
# What a launch trips over because the one before it failed.
_LEFTOVER = lazy(r"FileNotFoundError|No such file|does not exist|already (?:exists|in use)")


def by_attempt(tree: Tree, stage: int, events: list[Event]) -> list[list[AttemptOutput]]:
    """For each attempt, what each source printed in it. A job that started once has one."""
    outputs = _outputs(tree, stage, events)
    folders = {
        output.source: int(match[1])
        for output in paced(outputs)
        if (match := _ATTEMPT_FOLDER.search(tree.lines.sources[output.source].name))
    }
    numbers = sorted(set(folders.values()))
    others = [output for output in outputs if output.source not in folders]
    divided = [list(_divide(output, elsewhere=False)) for output in paced(others)]
    most = max([len(numbers), *map(len, divided)])
    stdouts = (output for output in outputs if not output.is_stderr)
    stdout_progresses = cache(lambda: any(o.progresses(o.start, o.stop) for o in stdouts))
    for index, output in enumerate(paced(others)):
        if any(map(_is_ending, output.events)):
            elsewhere = len(divided[index]) < most or (output.is_stderr and stdout_progresses())
            divided[index] = list(_divide(output, elsewhere=True)) if elsewhere else divided[index]
    found: list[list[AttemptOutput]] = [[] for _ in range(max([1, most, *map(len, divided)]))]
    for *earlier, last in divided:
        for attempt, part in zip(found, earlier, strict=False):
            attempt.append(part)
        found[-1].append(last)
    for output in outputs:
        if output.source in folders:
            found[numbers.index(folders[output.source])].append(output)
    return found


def may_be_restarted(tree: Tree) -> bool:
    """A quick test that nearly every log fails."""
    spotted = (f for f in paced(tree.candidates) if f.kind == kinds.SPOTTED)
    signatures = [match.signature for f in spotted if (match := read_message(f.message))]
    said = Counter(signature.kind for signature in signatures)
    if said[kinds.FIRST_EXIT] > said[kinds.LAUNCHER] or any(row.restarts for row in signatures):
        return True
    return any(_ATTEMPT_FOLDER.search(source.name) for source in paced(tree.lines.sources))


def has_own_cause(events: list[Event]) -> bool:
    """Whether a launch failed for a reason that the one before it does not explain."""
    causes = (e for e in events if e.part is Part.CAUSE or _is_stop_with_reason(e))
    return any(not _LEFTOVER.search(event.failure.message) for event in causes)


def _outputs(tree: Tree, stage: int, events: list[Event]) -> list[AttemptOutput]:
    outputs: dict[int, AttemptOutput] = {}
    for block in paced(tree.lines.blocks if stage == ROOT else ()):
        if not tree.lines.sources[block.source].superseded:
            first = AttemptOutput(tree, block.source, block.first, block.stop, [])
            outputs.setdefault(block.source, first).stop = block.stop
    start, stop = tree.first(stage), tree.stops.get(stage) or tree.span(stage)[1]
    for event in paced(events):
        source = tree.lines.locate(event.line)[0]
        output = outputs.setdefault(source, AttemptOutput(tree, source, start, stop, []))
        output.events.append(event)
        output.stop = max(output.stop, event.line + 1)
    return [_with_the_report_last(output) for output in paced(outputs.values())]


def _with_the_report_last(output: AttemptOutput) -> AttemptOutput:
    """LSF may put its account of a job's end before the job's output."""
    heads = [i for i, event in enumerate(output.events) if event.says(kinds.OUTPUT_FOLLOWS)]
    if not heads:
        return output
    before, after = output.events[: heads[-1]], output.events[heads[-1] + 1 :]
    subjects = (i for i, event in enumerate(before) if event.says(kinds.JOB_STATE, kinds.SUCCEEDED))
    report = before[max(subjects, default=0) :]
    for event in report:
        event.line = output.stop - 1
    return replace(output, events=after + report)


class _Gap(NamedTuple):
    """What lies between one line that reports an ending and the next."""

    output: AttemptOutput
    lines: tuple[int, int]
    events: list[Event]
    following: Event | None
    launch: int | None


def _divide(output: AttemptOutput, elsewhere: bool) -> Iterator[AttemptOutput]:
    """`elsewhere`: another source shows that the job went on, though this one may not."""
    events, start, first = output.events, output.start, 0
    endings = [index for index, event in enumerate(paced(events)) if _is_ending(event)]
    # The kinds of ending from this launch on, and what has been said so far of this launch's.
    remaining = Counter(events[index].signature.kind for index in endings)
    said: Counter[str] = Counter()
    reporters: set[object] = set()
    for index, end in paced(pairwise([*endings, len(events)])):
        following = events[end] if end < len(events) else None
        ending, between = events[index], events[index + 1 : end]
        launch = next((e.line for e in between if e.says(kinds.LAUNCH, kinds.SUCCEEDED)), None)
        lines = ending.line + 1, following.line if following else output.stop
        gap = _Gap(output, lines, between, following, launch)
        said[ending.signature.kind] += 1
        reporters.add(_reporter(output.tree, ending))
        next_reporter = following and _reporter(output.tree, following)
        again = next_reporter is not None and next_reporter in reporters
        if said[kinds.RETRY]:  # Ray gives the error after saying that it will retry
            line = gap.launch or next(output.progress(*gap.lines), None)
        elif said[kinds.RESTART] or said[kinds.REQUEUED]:
            restarted = again or _goes_on(gap, elsewhere) or gap.launch or _prints_on(gap)
            line = gap.lines[0] if restarted else None
        elif _torchrun_restarts(gap, said, remaining):
            line = gap.lines[0] if again or _goes_on(gap, elsewhere) else None
        elif said[kinds.PREEMPTED] or said[kinds.NODE_FAILURE]:
            line = gap.lines[0] if again or gap.launch or _resumes(gap) else None
        else:
            line = None
        if line is not None:
            cut = bisect_left(events, line, first, key=lambda event: event.line)
            yield replace(output, start=start, stop=line, events=events[first:cut])
            start, first = line, cut
        elif _is_taken_over(gap):
            first = index + 1
        else:
            continue
        remaining, said, reporters = remaining - said, Counter(), set()
    yield replace(output, start=start, events=events[first:])


def _torchrun_restarts(gap: _Gap, said: Counter[str], remaining: Counter[str]) -> bool:
    """Whether a worker has failed, and its agent does not give up."""
    after = gap.following
    gives_up = after and after.says(kinds.LAUNCHER, kinds.WORKER_EXIT) and not after.tasks
    if gives_up or said[kinds.LAUNCHER] or not said[kinds.FIRST_EXIT]:
        return False
    return remaining[kinds.FIRST_EXIT] > remaining[kinds.LAUNCHER]


def _goes_on(gap: _Gap, elsewhere: bool) -> bool:
    if elsewhere and (gap.following is None or _is_stop_with_reason(gap.following)):
        return True
    return gap.output.progresses(*gap.lines)


def _prints_on(gap: _Gap) -> bool:
    """Whether there is more output than a dying job leaves, though none of it counts steps."""
    return gap.following is None and any(islice(gap.output.texts(*gap.lines), AFTER_FATAL, None))


def _resumes(gap: _Gap) -> bool:
    """A preempted job may take a few more steps, and need not be requeued."""
    step = next(gap.output.progress(*gap.lines), None)
    if step and any(map(_RESUMES.search, gap.output.texts(gap.lines[0], step + 1))):
        return True
    return gap.output.progresses(*gap.lines, AFTER_FATAL)


def _is_taken_over(gap: _Gap) -> bool:
    """Whether another run was appended to the file, or the job's script went on to other work."""
    if (launch := gap.launch) is not None:
        later = [event for event in gap.events if event.line > launch]
        return has_own_cause(later) or gap.output.progresses(*gap.lines)
    # Between two lines of one launcher's report lies only the late output of its workers.
    same_report = gap.following and [*gap.events, gap.following][0].launcher
    return not same_report and gap.output.progresses(*gap.lines, AFTER_FATAL)


def _reporter(tree: Tree, event: Event) -> object:
    """Who printed this line, if it prints only one such for each attempt."""
    if event.says(kinds.FIRST_EXIT):
        agent = _AGENT.search(tree.lines.text(event.line), 0, 400)
        return agent and (event.speaker, agent[1])
    return "slurm" if "*** JOB " in event.failure.message else None


def _is_ending(event: Event) -> bool:
    of_the_job = event.launcher or event.signature.part is Part.STOP
    return event.signature.restarts or (event.fatal and of_the_job)


def _is_stop_with_reason(event: Event) -> bool:
    return event.part is Part.STOP and event.tier is Tier.PRECISE
