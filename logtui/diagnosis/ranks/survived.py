"""Which errors the job survived: those that progress follows, and those of an earlier attempt.

Output is buffered and ranks are not in step, so a few lines of progress can come after a fatal
error. How many it takes depends on how sure it is that the error ended a process.
"""

from bisect import bisect_right
from collections import defaultdict
from functools import cached_property

import numpy as np

from logtui.diagnosis.evidence import unnumbered
from logtui.diagnosis.ranks.events import Clue
from logtui.diagnosis.ranks.harmless import Seems, only_seems
from logtui.diagnosis.recovered import signs
from logtui.model import kinds
from logtui.model.failure import MAX_MESSAGE, Origin
from logtui.model.slicing import paced
from logtui.model.speakers import NO_RANK
from logtui.model.status import Kind
from logtui.model.tree import Tree
from logtui.parsers.errors.signatures.signature import Part
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body

# Lines of progress that show an error to be survived: one that need not be fatal, ...
AFTER_HANDLED = 3
# ... one that ended a process or a launch, where no launcher confirms it later, ...
AFTER_FATAL = 20
# ... and one that a launcher confirms: about what a dying process flushes from its buffer.
AFTER_CONFIRMED = 200
# Progress is looked for in this many lines before an ending.
MAX_SEARCHED = 5000
# Other output that may follow the last traceback of a job: a long message, a scheduler's epilogue.
EPILOGUE_AFTER_UNCAUGHT = 200
EPILOGUE_AFTER_OTHERS = 8

_JOB_STATES = (kinds.JOB_STATE, kinds.SUCCEEDED)
_NO_ENDINGS = (kinds.LAUNCH, kinds.SUCCEEDED)
_AGENT = lazy(r"\d (\d{1,15}) \S{0,200}elastic/")
_ATTEMPT = lazy(r"(?:^|[/\\])attempt_(\d{1,6})[/\\]")
_MISSING_FILE = lazy(r"FileNotFoundError|No such file|does not exist")


class Stretch:
    """The lines of one source, within one step or file, up to the line `stop`."""

    def __init__(self, tree: Tree, source: int, stop: int) -> None:
        self.tree, self.source, self.stop = tree, source, stop
        # torchrun keeps a rank's streams apart, so its progress is in another file.
        self._errors_only = tree.lines.sources[source].name.endswith("stderr.log")
        # Each of the other ranks may print a step or two more.
        self._lagging = 2 * int(tree.speakers.rank_by_speaker().max())

    def standing(self, clues: list[Clue]) -> list[Clue]:
        """The clues that the job did not survive."""
        clues = self._last_attempt(self._with_the_report_last(clues))
        if self._errors_only:
            clues = [clue for clue in clues[:-1] if clue.known or self._is_fatal(clue)] + clues[-1:]
        ending = next((c.line for c in reversed(clues) if c.launcher and c.fatal), None)
        kept: list[Clue] = []
        waiting: list[Clue] = []
        for clue in clues:
            if ending is not None and clue.launcher and clue.stated not in _NO_ENDINGS:
                kept += [*self._unsurvived(waiting, clue.line, confirmed=True), clue]
                waiting = []
            elif clue.stated not in _NO_ENDINGS:
                waiting.append(clue)
        return kept + self._unsurvived(waiting, self.stop, confirmed=False)

    def ends_with(self, clue: Clue) -> bool:
        """Whether an exception is the last thing that the job did."""
        whose = clue.failure.origin
        uncaught = whose is Origin.INTERPRETER
        if whose is Origin.BYSTANDER or (self._errors_only and not uncaught):
            return False
        others = EPILOGUE_AFTER_UNCAUGHT if uncaught else EPILOGUE_AFTER_OTHERS
        # A progress bar draws itself once more as the interpreter exits.
        steps = max(AFTER_HANDLED, self._lagging) if uncaught else 1
        stop = min(self.stop, clue.line + MAX_SEARCHED)
        for number in range(clue.line + 1, stop):
            if text := self._output(number):
                others -= 1
                steps -= signs.shows_progress(text)
                if others < 0 or not steps or (not uncaught and signs.ends_happily(text)):
                    return False
        return stop == self.stop

    def _with_the_report_last(self, clues: list[Clue]) -> list[Clue]:
        """LSF may put its account of a job's end before the job's output."""
        heads = [i for i, clue in enumerate(clues) if clue.stated == kinds.OUTPUT_FOLLOWS]
        if not heads:
            return clues
        before, output = clues[: heads[-1]], clues[heads[-1] + 1 :]
        subjects = (i for i, c in enumerate(before) if c.stated in _JOB_STATES)
        report = before[max(subjects, default=0) :]
        for clue in report:
            clue.line = self.stop - 1
        return output + report

    def _last_attempt(self, clues: list[Clue]) -> list[Clue]:
        """Drop each launch that ended badly and that another has taken over from."""
        agents: set[str] = set()  # those that report a failed worker further on
        gave_up = relaunched = caused = False  # likewise, further on
        ending = self.stop
        for index in reversed(range(len(clues))):
            clue = clues[index]
            relaunched |= clue.stated == kinds.LAUNCH
            if not (clue.fatal and (clue.launcher or clue.part is Part.STOP)):
                caused |= clue.part is Part.CAUSE and not _MISSING_FILE.search(clue.failure.message)
                continue
            needed = 1 if relaunched else AFTER_FATAL
            if clue.stated == kinds.FIRST_EXIT:
                agent = _AGENT.search(self.tree.lines.text(clue.line), 0, 400)
                restarted = not gave_up or (agent is not None and agent[1] in agents)
                agents.update(agent.groups() if agent else ())
                needed = 1 if restarted else 0
            elif relaunched and caused:
                return clues[index + 1 :]  # a new run was appended, and has a cause of its own
            elif ending != self.stop and not relaunched and clues[index + 1].launcher:
                needed = 0  # the same ending goes on
            if needed and len(self._progress(clue.line, ending, needed)) == needed:
                return clues[index + 1 :]
            gave_up |= clue.stated in (kinds.LAUNCHER, kinds.WORKER_EXIT) and not clue.tasks
            ending, relaunched = clue.line, False
        return clues

    def _unsurvived(self, clues: list[Clue], stop: int, confirmed: bool) -> list[Clue]:
        if not clues:
            return clues
        tree = self.tree
        enough = AFTER_CONFIRMED if confirmed else AFTER_FATAL
        enough = max(enough, self._lagging)
        progress = self._progress(clues[0].line, stop, enough)
        by_rank: defaultdict[int, list[int]] = defaultdict(list)
        for line in progress:
            by_rank[tree.speakers.rank_of_line(line)].append(line)

        kept = []
        outlived: set[str] = set()
        for clue, following in zip(clues, [*(c.line for c in clues[1:]), stop], strict=True):
            after = own = _count_after(progress, clue.line)
            if clue.rank != NO_RANK:
                own = sum(_count_after(by_rank[rank], clue.line) for rank in (clue.rank, NO_RANK))
            doubted = own >= AFTER_HANDLED or following - clue.line > MAX_SEARCHED
            words = unnumbered(clue.failure.message)
            routine = own > 0 and words in outlived and not (confirmed or clue.fatal)
            stands = after < enough and not routine and (not doubted or self._is_fatal(clue))
            if stands or clue.failure.proof or (confirmed and self._ended_its_rank(clue)):
                kept.append(clue)
            else:
                outlived.add(words)
        return kept

    def _ended_its_rank(self, clue: Clue) -> bool:
        """Others may go on for long, as where ranks seldom meet, but this one never spoke again."""
        if clue.rank == NO_RANK or clue.spotted or clue.failure.origin is not Origin.INTERPRETER:
            return False
        return self._last_lines.get(clue.rank, self.stop) <= clue.line + EPILOGUE_AFTER_OTHERS

    @cached_property
    def _last_lines(self) -> dict[int, int]:
        """By rank, the last line that it printed in this source."""
        speakers = self.tree.speakers
        ranks, last = speakers.rank_by_speaker(), np.zeros(len(speakers.processes), np.intp)
        for block in paced(self.tree.lines.blocks):
            if block.source == self.source and block.first < self.stop:
                lines = np.arange(block.first, block.stop)
                last[speakers.of_line.array[lines]] = lines
        return {int(ranks[speaker]): int(last[speaker]) for speaker in last.argsort()}

    def _is_fatal(self, clue: Clue) -> bool:
        return clue.fatal or (not clue.spotted and clue.failure.origin is Origin.INTERPRETER)

    def _progress(self, after: int, stop: int, enough: int) -> list[int]:
        """The last lines of progress between two lines, in order."""
        found = []
        for number in range(stop - 1, max(after, stop - MAX_SEARCHED), -1):
            if signs.shows_progress(self._output(number)):
                found.append(number)
                if len(found) == enough:
                    break
        return found[::-1]

    def _output(self, line: int) -> str:
        """The start of a line in lower case, or "" unless it could show the job to be alive."""
        tree, lines = self.tree, self.tree.lines
        if tree.kind(tree.owner(line)) is Kind.BLOCK or lines.locate(line)[0] != self.source:
            return ""
        text = body(lines.text(line)[:MAX_MESSAGE]).strip()
        return "" if only_seems(Seems.ALIVE, text) else text.lower()


def without_restarted(tree: Tree, by_source: dict[int, list[Clue]]) -> dict[int, list[Clue]]:
    """`torchrun --log-dir` keeps each attempt in a folder. If the last went well, all is well."""
    if len(tree.lines.sources) == 1:
        return by_source
    attempts = {
        index: int(match[1])
        for index, source in enumerate(tree.lines.sources)
        if (match := _ATTEMPT.search(source.name))
    }
    last = max(attempts.values(), default=0)
    if not last or any(attempts.get(source) == last for source in by_source):
        return by_source
    exits = sum(clue.stated == kinds.FIRST_EXIT for found in by_source.values() for clue in found)
    return by_source if exits > last else {}


def _count_after(lines: list[int], line: int) -> int:
    return len(lines) - bisect_right(lines, line)
