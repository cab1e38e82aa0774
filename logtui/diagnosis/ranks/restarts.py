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

from logtui.diagnosis.ranks.events import Event
from logtui.diagnosis.ranks.output import AttemptOutput
from logtui.diagnosis.ranks.survived import AFTER_FATAL
from logtui.model import kinds
from logtui.model.slicing import paced
from logtui.model.tree import ROOT, Tree
from logtui.parsers.errors.signatures.matching import spotted
from logtui.parsers.errors.signatures.signature import Part, Tier
from logtui.parsers.text.patterns import lazy

_AGENT = lazy(r"\d (\d{1,15}) \S{0,200}elastic/")
_ATTEMPT_FOLDER = lazy(r"(?:^|[/\\])attempt_(\d{1,6})[/\\]")  # of `torchrun --log-dir`
_RESUMES = lazy(r"(?i)\b(?:resum|restart|restor|load\w{0,3} (?:the |from )?checkpoint)")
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
    stdout_progresses = cache(lambda: any(each.progresses() for each in stdouts))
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
    signatures = [match.signature for _, match in spotted(tree.candidates)]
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
            first = AttemptOutput(tree, block.source, block.first, block.stop)
            outputs.setdefault(block.source, first).stop = block.stop
    start, stop = tree.first(stage), tree.stops.get(stage) or tree.span(stage)[1]
    for event in paced(events):
        source = tree.lines.locate(event.line)[0]
        output = outputs.setdefault(source, AttemptOutput(tree, source, start, stop))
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


class _Gap(AttemptOutput):
    """What lies between one line that reports an ending and the next, which is `following`."""

    def __init__(self, output: AttemptOutput, ending: int, following: int) -> None:
        self.following = next(iter(output.events[following : following + 1]), None)
        start = output.events[ending].line + 1
        stop = self.following.line if self.following else output.stop
        super().__init__(output.tree, output.source, start, stop)
        self.events = output.events[ending + 1 : following]
        launches = (e.line for e in self.events if e.says(kinds.LAUNCH, kinds.SUCCEEDED))
        self.launch = next(launches, None)

    def torchrun_gives_up(self) -> bool:
        after = self.following
        return bool(after and after.says(kinds.LAUNCHER, kinds.WORKER_EXIT) and not after.tasks)

    def goes_on(self, elsewhere: bool) -> bool:
        is_last = self.following is None or _is_stop_with_reason(self.following)
        return (elsewhere and is_last) or self.progresses()

    def prints_on(self) -> bool:
        """Whether there is more output than a dying job leaves, though none of it counts steps."""
        return self.following is None and any(islice(self.texts(), AFTER_FATAL, None))

    def resumes(self) -> bool:
        """A preempted job may take a few more steps, and need not be requeued."""
        step = next(self.progress(), None)
        said = step and any(map(_RESUMES.search, self.part(self.start, step + 1).texts()))
        return said or self.progresses(AFTER_FATAL)

    def is_taken_over(self) -> bool:
        """Whether another run was appended to the file, or the script went on to other work."""
        if (launch := self.launch) is not None:
            return has_own_cause([e for e in self.events if e.line > launch]) or self.progresses()
        # Between two lines of one launcher's report lies only the late output of its workers.
        same_report = self.following and [*self.events, self.following][0].launcher
        return not same_report and self.progresses(AFTER_FATAL)


def _divide(output: AttemptOutput, elsewhere: bool) -> Iterator[AttemptOutput]:
    """`elsewhere`: another source shows that the job went on, though this one may not."""
    events, start, first = output.events, output.start, 0
    endings = [index for index, event in enumerate(paced(events)) if _is_ending(event)]
    # The kinds of ending from this launch on, and what has been said so far of this launch's.
    remaining = Counter(events[index].signature.kind for index in endings)
    said: Counter[str] = Counter()
    reporters: set[object] = set()
    for index, following in paced(pairwise([*endings, len(events)])):
        gap = _Gap(output, index, following)
        said[events[index].signature.kind] += 1
        reporters.add(_reporter(output.tree, events[index]))
        next_reporter = gap.following and _reporter(output.tree, gap.following)
        again = next_reporter is not None and next_reporter in reporters
        worker_failed = said[kinds.FIRST_EXIT] and not said[kinds.LAUNCHER]
        may_restart = worker_failed and remaining[kinds.FIRST_EXIT] > remaining[kinds.LAUNCHER]
        line = None
        if said[kinds.RETRY]:  # Ray gives the error after saying that it will retry
            line = gap.launch or next(gap.progress(), None)
        elif said[kinds.RESTART] or said[kinds.REQUEUED]:
            restarted = again or gap.goes_on(elsewhere) or gap.launch or gap.prints_on()
            line = gap.start if restarted else None
        elif may_restart and not gap.torchrun_gives_up():
            line = gap.start if again or gap.goes_on(elsewhere) else None
        elif said[kinds.PREEMPTED] or said[kinds.NODE_FAILURE]:
            line = gap.start if again or gap.launch or gap.resumes() else None
        if line is not None:
            cut = bisect_left(events, line, first, key=lambda event: event.line)
            yield replace(output, start=start, stop=line, events=events[first:cut])
            start, first = line, cut
        elif gap.is_taken_over():
            first = index + 1
        else:
            continue
        remaining, said, reporters = remaining - said, Counter(), set()
    yield replace(output, start=start, events=events[first:])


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
