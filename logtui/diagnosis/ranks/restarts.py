"""Divides a job's output into attempts, where it was restarted, requeued or retried.

torchrun does not announce a restart at its usual log level. It says `failed (exitcode: 1)`, and
raises ChildFailedError at once if it is giving up. So a failure without that is a restart.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from logtui.diagnosis.ranks.events import Event
from logtui.diagnosis.ranks.output import Output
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
_PROMISES = frozenset({kinds.RESTART, kinds.RETRY, kinds.REQUEUED})


def by_attempt(tree: Tree, stage: int, events: list[Event]) -> list[list[Output]]:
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
    for index, output in enumerate(others):
        if any(map(_is_ending, output.events)) and len(outputs) > 1:
            stdouts = (each for each in outputs if output.is_stderr and not each.is_stderr)
            if len(divided[index]) < most or any(o.progresses(o.start, o.stop) for o in stdouts):
                divided[index] = list(_divide(output, elsewhere=True))
    found: list[list[Output]] = [[] for _ in range(max([1, most, *map(len, divided)]))]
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
    signatures = (match.signature for f in spotted if (match := read_message(f.message)))
    if any(signature.restarts or signature.kind == kinds.FIRST_EXIT for signature in signatures):
        return True
    return any(_ATTEMPT_FOLDER.search(source.name) for source in paced(tree.lines.sources))


def has_own_cause(events: list[Event]) -> bool:
    """Whether a launch failed for a reason that the one before it does not explain."""
    causes = (e for e in events if e.part is Part.CAUSE or _is_stop_with_reason(e))
    return any(not _LEFTOVER.search(event.failure.message) for event in causes)


def _outputs(tree: Tree, stage: int, events: list[Event]) -> list[Output]:
    outputs: dict[int, Output] = {}
    for block in paced(tree.lines.blocks if stage == ROOT else ()):
        if not tree.lines.sources[block.source].superseded:
            first = Output(tree, block.source, block.first, block.stop, [])
            outputs.setdefault(block.source, first).stop = block.stop
    start, stop = tree.first(stage), tree.stops.get(stage) or tree.span(stage)[1]
    for event in paced(events):
        source = tree.lines.locate(event.line)[0]
        output = outputs.setdefault(source, Output(tree, source, start, stop, []))
        output.events.append(event)
        output.stop = max(output.stop, event.line + 1)
    return [_with_the_report_last(output) for output in paced(outputs.values())]


def _with_the_report_last(output: Output) -> Output:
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


def _divide(output: Output, elsewhere: bool) -> Iterator[Output]:
    """`elsewhere`: another source shows that the job went on, though this one may not."""
    events, start, first = output.events, output.start, 0
    endings = [index for index, event in enumerate(events) if _is_ending(event)]
    end = _End(output)
    for index, following in paced(pairwise([*endings, len(events)])):
        end.add(events[index], events[index + 1 : following], events[following : following + 1])
        if (line := end.restart(elsewhere)) is not None:
            cut = bisect_left(events, line, first, key=lambda event: event.line)
            yield replace(output, start=start, stop=line, events=events[first:cut])
            start, first = line, cut
            end.forget()
        elif end.is_taken_over():
            first = index + 1
            end.forget()
    yield replace(output, start=start, events=events[first:])


class _End:
    """The lines so far that report one launch's end, and the gap before the next such line."""

    def __init__(self, output: Output) -> None:
        self.output = output
        self.seen: Counter[str] = Counter()  # by kind
        self.reporters: set[object] = set()
        self.may_restart = False
        stated = Counter(event.signature.kind for event in paced(output.events))
        self.unanswered = stated[kinds.FIRST_EXIT] - stated[kinds.LAUNCHER]

    def add(self, event: Event, between: list[Event], following: list[Event]) -> None:
        self.seen[event.signature.kind] += 1
        self.reporters.add(self._reporter(event))
        self.may_restart |= event.signature.restarts
        self.between, self.following = between, next(iter(following), None)
        self.start = event.line + 1
        self.stop = self.following.line if self.following else self.output.stop
        self.launch = next((e.line for e in between if e.says(kinds.LAUNCH, kinds.SUCCEEDED)), None)

    def forget(self) -> None:
        self.unanswered -= self.seen[kinds.FIRST_EXIT] - self.seen[kinds.LAUNCHER]
        self.seen, self.reporters, self.may_restart = Counter(), set(), False

    def restart(self, elsewhere: bool) -> int | None:
        """The first line of the next attempt, if one begins in the gap."""
        output, following = self.output, self.following
        by_torchrun = self.seen[kinds.FIRST_EXIT] and not self.seen[kinds.LAUNCHER]
        by_torchrun = by_torchrun and self.unanswered > 0 and not self._gives_up()
        promised = not _PROMISES.isdisjoint(self.seen)
        if not (by_torchrun or self.may_restart):
            return None
        progress = next(output.progress(self.start, self.stop), None)
        signs = [line for line in (progress, self.launch) if line is not None]
        if self.seen[kinds.RETRY]:  # Ray gives the error after saying that it will retry
            return min(signs, default=None)
        if following and self._reporter(following) in self.reporters - {None}:
            begun = True
        elif by_torchrun or promised:
            unseen = elsewhere and (following is None or _is_stop_with_reason(following))
            begun = unseen or progress is not None or (promised and self._prints_on())
        else:  # a preempted job may take a few more steps, and need not be requeued
            resumes = progress and any(map(_RESUMES.search, output.texts(self.start, progress + 1)))
            begun = bool(resumes) or output.progresses(self.start, self.stop, AFTER_FATAL)
        return self.start if begun or (self.may_restart and self.launch) else None

    def is_taken_over(self) -> bool:
        """Whether the job's script went on to other work, or another run was appended."""
        if self.between and self.between[0].launcher and self.launch is None and self.following:
            return False  # the same report goes on
        if self.launch is not None:
            later = [event for event in self.between if event.line > self.launch]
            return has_own_cause(later) or self.output.progresses(self.start, self.stop)
        is_last_line = self.between or self.following is None or not self.following.launcher
        return bool(is_last_line) and self.output.progresses(self.start, self.stop, AFTER_FATAL)

    def _gives_up(self) -> bool:
        event = self.following
        return bool(event and event.says(kinds.LAUNCHER, kinds.WORKER_EXIT) and not event.tasks)

    def _prints_on(self) -> bool:
        """Whether there is more output than a dying job leaves, though none is known progress."""
        texts = self.output.texts(self.start, self.stop)
        return self.following is None and any(islice(texts, AFTER_FATAL, None))

    def _reporter(self, event: Event) -> object:
        """Who prints this line, if it prints only one for each attempt."""
        if event.says(kinds.FIRST_EXIT):
            agent = _AGENT.search(self.output.tree.lines.text(event.line), 0, 400)
            return agent and (event.speaker, agent[1])
        return "slurm" if "*** JOB " in event.failure.message else None


def _is_ending(event: Event) -> bool:
    of_the_job = event.launcher or event.signature.part is Part.STOP
    return event.signature.restarts or (event.fatal and of_the_job)


def _is_stop_with_reason(event: Event) -> bool:
    return event.part is Part.STOP and event.tier is Tier.PRECISE
