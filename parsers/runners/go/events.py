r"""`go test -json`.

    {"Action":"run","Package":"shop/cart","Test":"TestTotal"}
    {"Action":"output","Package":"shop/cart","Test":"TestTotal","Output":"    a_test.go:9: got 1\n"}
    {"Action":"fail","Package":"shop/cart","Test":"TestTotal","Elapsed":0.02}
    {"Action":"fail","Package":"shop/cart","Elapsed":0.05}

Packages interleave, and every event says whose it is.
"""

from logtui.model import kinds, weights
from logtui.model.status import Kind, Status
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.jsonl import record_of
from logtui.parsers.runners.go.package import BOILERPLATE, Package
from logtui.parsers.runners.runner import Runner
from logtui.parsers.runners.words import status_of
from logtui.parsers.text.envelope import plain
from logtui.parsers.text.json_rows import is_go_event
from logtui.parsers.text.patterns import lazy

_COMPILER_ERROR = lazy(r"\S{1,500}\.go:\d{1,9}:\d{1,9}: ")


class GoJson(Runner):
    runner, title = "go", "go test"

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.packages: dict[str, Package] = {}  # those that have not ended
        self.latest = -1  # the line of the latest event

    @on('"Action":', "")
    def event(self, line: Line, match: Match) -> None:
        event = record_of(line.raw)
        if event is None or not is_go_event(event):
            return
        self.latest = at = line.number
        action, name = event["Action"], plain(str(event.get("Test") or ""))
        path = plain(str(event.get("Package") or event.get("ImportPath"))).partition(" ")[0]
        if action.startswith("build-"):  # of any package, tested or not
            if _COMPILER_ERROR.match(line.text):
                self.explain(line, kinds.COMPILE_ERROR, weights.STATED)
            return
        if path not in self.packages:
            self.packages[path] = Package(self.scope, self.loose_file(path, at))
        package, self.stop = self.packages[path], at

        status = status_of(action) if action in ("pass", "fail", "skip") else None
        group = package.tests.get(name, package.group)
        if name and action == "run" and not name.startswith("Benchmark"):  # those never end
            group = package.start(name, at)
        elif name and status:
            group = package.settle(name, status, at)
        elif status:
            died = status is Status.FAILED and (package.running or not package.last_failed)
            if died and package.last_words and not package.timeout:
                self.explain(package.last_words, "crash", weights.HINT)
            self.packages.pop(path).end(at, Status.ERROR if "FailedBuild" in event else status)
        elif action == "output":
            package.read(line, group)
            if not BOILERPLATE.match(line.text):
                package.last_words = line
        if status and isinstance(seconds := event.get("Elapsed"), int | float) and seconds >= 0:
            self.tree.set_duration(group, seconds)
        self.take(line, group)

    def finish(self, at: int) -> None:
        for package in self.packages.values():
            step = self.tree.enclosing(package.group, Kind.STEP)
            package.end(at, None, at_end=step is None or self.scope.is_open(step))
