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
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, Parser, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.engine.streams import Streams
from logtui.parsers.text.patterns import lazy

# A build is over after this many lines that are not its own.
MAX_OTHER_LINES = 30
# Far more than run at once. Past it, the oldest is taken to have ended.
MAX_RUNNING = 256

_LINE = lazy(r"(#\d{1,5}+) (.*+)")
_OUTPUT = lazy(r"\d++\.\d++(?: |$)")
_ENDING = lazy(
    r"DONE (?P<seconds>\d{1,9}\.\d{1,3})s$|CACHED$|(?P<cancelled>CANCELED$)|(?P<error>ERROR\b)"
)
_RULE = "------"
_LAST_STEP = lazy(r"#\d++ (?:\[[^\]]{1,200}+\] )?(?:exporting to |resolving provenance)")


class BuildKit(Parser):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.around: int | None = None  # the group that the build runs in, while it does
        self.running: dict[str, int] = {}
        self.step: int | None = None  # the last to print
        self.latest = 0  # the line on which it did
        self.quoting = False  # between the rules, where a failed step's lines are repeated

    @on(
        ("[internal] load ", "#0 building with ", "] RUN "),
        r"#\d{1,5}+ (?:\[[^\]]{1,200}+\] (?:load|RUN) |building with )",
    )
    def build_begins(self, line: Line, match: Match) -> None:
        if self.around is None and self.tree.enclosing(self.scope.owner, Kind.TEST) is None:
            self.around = self.scope.top
            self.scope.watch(self, True)
            self.watch(line)

    def watch(self, line: Line) -> None:
        at, found = line.number, _LINE.match(line.text)
        if self.around is None or not self.scope.is_open(self.around):
            self._end_build(at)
        elif line.text == _RULE:
            self.quoting = not self.quoting
        elif self.quoting and at - self.latest <= MAX_OTHER_LINES:
            line.in_stream = True  # or the tests in these lines would count twice
        elif found:
            self._step_line(found[1], found[2], at, self.around)
        elif not line.text and at == self.latest + 1 and self.step is not None:
            self.scope.claim(at, at + 1, self.step)
        elif at - self.latest > MAX_OTHER_LINES:
            self._end_build(at)

    def _step_line(self, number: str, text: str, at: int, around: int) -> None:
        self.latest, self.quoting = at, False
        step = self.running.get(number)
        if number == "#0" and _OUTPUT.match(text) and self.step is not None:
            step = self.step  # some versions number a step's first output 0
        if step is None:
            title = number if _OUTPUT.match(text) or _ENDING.match(text) else f"{number} {text}"
            step = self._begin_step(number, title, at, around)
        self.step = step
        self.scope.claim(at, at + 1, step)
        if text.startswith("building with "):
            self._end_step(number, at + 1, Status.NONE)
        elif ending := _ENDING.match(text):
            self._end_step(number, at + 1, self._status(step, ending))
            if ending["seconds"]:
                self.tree.set_duration(step, float(ending["seconds"]))

    def _status(self, step: int, ending: Match) -> Status:
        if ending["error"]:  # a cache that cannot be imported does not stop the build
            return Status.NONE if " importing " in self.tree.name(step) else Status.FAILED
        return Status.NONE if ending["cancelled"] else Status.PASSED

    def _begin_step(self, number: str, title: str, at: int, around: int) -> int:
        if len(self.running) >= MAX_RUNNING:
            self._end_step(next(iter(self.running)), at, Status.NONE)
        hosted = around != self.scope.root or any(ci.hosting for ci in self.scope.peers(CiSystem))
        kind = Kind.SECTION if hosted else Kind.STEP
        step = self.running[number] = self.tree.add(kind, around, at, title, Status.UNFINISHED)
        if streams := self.scope.peer(Streams):
            streams.expect(number)
        return step

    def _end_step(self, number: str, at: int, status: Status) -> None:
        step = self.running.pop(number)
        if streams := self.scope.peer(Streams):
            streams.end(number, at)
        self.tree.set_status(step, status)
        self.tree.stops[step] = at

    def _end_build(self, at: int) -> None:
        for number in list(self.running):
            self._end_step(number, min(at, self.latest + 1), Status.NONE)
        self.around = self.step = None
        self.quoting = False
        self.scope.watch(self, False)

    def finish(self, at: int) -> None:
        """A log that stops between two steps is not that of a build that passed."""
        tree, step = self.tree, self.step
        if self.around is None or step is None:
            return
        if not self.scope.is_open(self.around) or at - self.latest > 2:
            self._end_build(at)
        elif tree.status(self.around) is Status.NONE and not _LAST_STEP.match(tree.name(step)):
            tree.set_status(self.around, Status.UNFINISHED)
