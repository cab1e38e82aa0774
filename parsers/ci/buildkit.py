"""BuildKit's plain progress, as `docker build` prints it. Steps run at once, and print in turns.

    #7 [test 2/3] RUN pip install .
    #8 [docs 2/2] RUN make html
    #7 3.207 ERROR: No matching distribution found for shop
    #8 DONE 4.1s
    #7 ERROR: process "/bin/sh -c pip install ." did not complete successfully: exit code: 1
    ------
     > [test 2/3] RUN pip install .:
    3.207 ERROR: No matching distribution found for shop
    ------

Each step is a fold. By itself a build is a job with steps; within a CI system's step they are
sections. The failed step's last lines are printed again at the end.
"""

from logtui.model.status import Kind, Status
from logtui.parsers.ci.system import CiSystem
from logtui.parsers.engine.rules import Line, Match, Parser, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.engine.streams import Streams
from logtui.parsers.text.patterns import lazy

# A build is over after this many lines that are not its own.
MAX_OTHER_LINES = 30
# Far more than run at once. Past it, the oldest is taken to have ended.
MAX_RUNNING = 256

_LINE = lazy(r"(#\d{1,5}+) (.*+)")
_OUTPUT = lazy(r"\d++\.\d++(?: |$)")
_ENDING = lazy(r"(?P<passed>DONE (?P<seconds>\d{1,9}\.\d{1,3})s$|CACHED$)|CANCELED$|ERROR\b")
_RULE = "------"
_LAST_STEP = lazy(r"#\d++ (?:\[[^\]]{1,200}+\] )?(?:exporting to |resolving provenance)")


class BuildKit(Parser):
    around = 0  # the group that the build runs in, while it does
    step = 0  # the last to print
    latest = 0  # the line on which it did
    quoting = False  # between the rules, where a failed step's lines are repeated

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.running: dict[str, int] = {}

    @on(("[internal] load ", "] RUN "), r"#\d{1,5}+ \[[^\]]{1,200}+\] (?:load|RUN) ")
    @on("#0 building with ")
    def build_begins(self, line: Line, match: Match) -> None:
        if not self.around and self.tree.enclosing(self.scope.owner, Kind.TEST) is None:
            self.around = self.scope.top
            self.scope.watch(self, True)
            self.watch(line)

    def watch(self, line: Line) -> None:
        at, found = line.number, _LINE.match(line.text)
        if not self.scope.is_open(self.around):
            self._end_build(at)
        elif line.text == _RULE:
            self.quoting = not self.quoting
        elif self.quoting and at - self.latest <= MAX_OTHER_LINES:
            line.in_stream = True  # or the tests in these lines would count twice
        elif found:
            self._step_line(found[1], found[2], at)
        elif not line.text and at == self.latest + 1:
            self.scope.claim(at, at + 1, self.step)
        elif at - self.latest > MAX_OTHER_LINES:
            self._end_build(at)

    def _step_line(self, number: str, text: str, at: int) -> None:
        self.latest, self.quoting = at, False
        ending, is_output = _ENDING.match(text), _OUTPUT.match(text)
        if not (number == "#0" and is_output):  # some versions number a step's first output 0
            title = number if is_output or ending else f"{number} {text}"
            self.step = self.running.get(number) or self._begin_step(number, title, at)
        self.scope.claim(at, at + 1, self.step)
        if ending and ending["passed"]:
            self._end_step(number, at + 1, Status.PASSED)
            if ending["seconds"]:
                self.tree.set_duration(self.step, float(ending["seconds"]))
        elif ending or text.startswith("building with "):
            # A cache that cannot be imported does not stop the build.
            failed = text.startswith("ERROR") and " importing " not in self.tree.name(self.step)
            self._end_step(number, at + 1, Status.FAILED if failed else Status.NONE)

    def _begin_step(self, number: str, title: str, at: int) -> int:
        if len(self.running) >= MAX_RUNNING:
            self._end_step(next(iter(self.running)), at, Status.NONE)
        hosted = any(ci.hosting for ci in self.scope.peers(CiSystem))
        kind = Kind.SECTION if hosted or self.around != self.scope.root else Kind.STEP
        self.running[number] = self.tree.add(kind, self.around, at, title, Status.UNFINISHED)
        if streams := self.scope.peer(Streams):
            streams.expect(number)
        return self.running[number]

    def _end_step(self, number: str, at: int, status: Status) -> None:
        step = self.running.pop(number)
        if streams := self.scope.peer(Streams):
            streams.end(number, at)
        self.tree.set_status(step, status)
        self.tree.stops[step] = at

    def _end_build(self, at: int) -> None:
        for number in list(self.running):
            self._end_step(number, min(at, self.latest + 1), Status.NONE)
        self.around, self.quoting = 0, False
        self.scope.watch(self, False)

    def finish(self, at: int) -> None:
        """A log that stops between two steps is not that of a build that passed."""
        tree = self.tree
        if not self.scope.is_open(self.around) or at - self.latest > 2:
            self._end_build(at)
        elif not tree.status(self.around) and not _LAST_STEP.match(tree.name(self.step)):
            tree.set_status(self.around, Status.UNFINISHED)
