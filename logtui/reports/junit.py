"""`--junit`: JUnit XML with one case a test, and reruns in the form that Surefire gave them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby

from logtui.model.failure import FailureLine, Role
from logtui.model.jobs import JobStatus
from logtui.model.status import BAD, Kind, Status, Verdict
from logtui.model.tree import ROOT
from logtui.query.failures import describing
from logtui.query.failures.explaining import explaining_lines
from logtui.query.failures.shortening import shorten_message
from logtui.query.query import Query
from logtui.query.secrets.masking import Secrets

MAX_LINES, MAX_WIDTH = 25, 2000
_NOT_XML = re.compile("[^\t\n\x20-\x7e\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_TAGS = {
    Status.FAILED: "failure",
    Status.ERROR: "error",
    Status.CRASHED: "error",
    Status.UNFINISHED: "error",
    Status.SKIPPED: "skipped",
    Status.XFAILED: "skipped",
}


def render(query: Query, show_secrets: bool = False) -> Iterator[str]:
    tree, secrets = query.tree, Secrets(query, show_secrets)
    cases, outside = _Cases(query, secrets), _outside_tests(query)
    totals = Counter(dict(enumerate(query.shown_counts())))
    totals[Status.FAILED] += len(outside)
    # Or a log that is cut off between two tests would be all green.
    is_red = query.verdict in (Verdict.FAILED, Verdict.INCOMPLETE) and not query.selection
    if is_unexplained := is_red and not any(totals[s] for s in (*BAD, Status.UNFINISHED)):
        totals[Status.ERROR] += 1
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites{_totals(totals)}>\n'
    for parent, run in groupby(sorted(query.groups(Kind.TEST), key=tree.parent), tree.parent):
        tests, file = list(run), tree.enclosing(parent, Kind.FILE)
        name = secrets.mask(tree.name(file or parent))
        each = (cases.of_test(test, name) for test in tests)
        yield from _suite(cases.in_job(parent, name), map(tree.status, tests), each)
    if outside:
        failed = [Status.FAILED] * len(outside)
        yield from _suite("outside any test", failed, map(cases.outside_tests, outside))
    if is_unexplained:
        error = cases.result("error", f"the log's verdict is {query.verdict}", None)
        yield from _suite("the log", [Status.ERROR], [_case("the log", "verdict", error)])
    for note in filter(None, [describing.config_notice(query), secrets.note]):
        yield f"  <!-- {_text(note).replace('--', '-&#45;')} -->\n"
    yield "</testsuites>\n"


def _suite(name: str, statuses: Iterable[int], cases: Iterable[str]) -> Iterator[str]:
    yield f"  <testsuite name={_quote(name)}{_totals(Counter(statuses))}>\n"
    yield from cases
    yield "  </testsuite>\n"


def _case(owner: str, name: str, inside: str, seconds: float | None = None) -> str:
    time = "" if seconds is None else f' time="{seconds:.3f}"'
    start = f"    <testcase classname={_quote(owner)} name={_quote(name)}{time}"
    return f"{start}>{inside}</testcase>\n" if inside else f"{start}/>\n"


def _outside_tests(query: Query) -> list[FailureLine]:
    """Symptoms and wrappers would count a failure twice, unless its job has nothing better."""
    best = {failure.job: failure for failure in reversed(query.failures)}
    if any(job.status is JobStatus.FAILED for job in query.jobs):
        best = {n: f for n, f in best.items() if query.jobs[n].status is JobStatus.FAILED}
    return [
        failure
        for failure in query.failures
        if query.test_of(failure) is None
        and (failure.role is Role.CAUSE or failure is best.get(failure.job))
    ]


class _Cases:
    def __init__(self, query: Query, secrets: Secrets) -> None:
        self._query, self._secrets = query, secrets
        tree = query.tree
        self._of_attempt: dict[int | None, FailureLine] = {}
        for failure in sorted(tree.candidates, key=lambda f: f.weight) if tree.attempts else ():
            group = tree.owner(failure.line) if failure.group is None else failure.group
            self._of_attempt[tree.enclosing(group or ROOT, Kind.ATTEMPT)] = failure

    def in_job(self, group: int, name: str) -> str:
        job = self._query.job_name(group)
        return self._secrets.mask(f"{job} › {name}" if job and job != name else name)

    def outside_tests(self, failure: FailureLine) -> str:
        query, mask = self._query, self._secrets.mask
        owner = mask(describing.subject(query, failure) or query.place(failure.line)[0])
        name = mask(f"{failure.kind} at {query.where(failure.line)}")
        result = self.result("failure", failure.message, failure)
        return _case(self.in_job(failure.group or ROOT, owner), name, result)

    def of_test(self, test: int, suite: str) -> str:
        tree = self._query.tree
        status, inside = tree.status(test), ""
        if tag := _TAGS.get(status):
            failure = self._query.failure_of_test.get(test)
            message = failure.message if failure else tree.notes.get(test, status.label)
            inside = self.result(tag, message, failure)
        if test in tree.attempts:
            tag = "rerunFailure" if status in BAD else "flakyFailure"
            attempts = [g for g in tree.children(test).tolist() if tree.kind(g) is Kind.ATTEMPT]
            for attempt in attempts[:-1]:
                failure = self._of_attempt.get(attempt)
                inside += self.result(tag, failure.message if failure else "failed", failure)
        owner, name = _split_id(self._secrets.mask(tree.name(test)), suite)
        return _case(owner, name, inside, tree.duration(test))

    def result(self, tag: str, message: str, failure: FailureLine | None) -> str:
        body = ""
        if failure:
            lines = self._secrets.lines(explaining_lines(self._query, failure, MAX_LINES))
            body = _text("\n".join(shorten_message(line, MAX_WIDTH) for line in lines))
        if tag.endswith("Failure"):
            body = f"<stackTrace>{body}</stackTrace>"
        kind = "" if tag == "skipped" else f" type={_quote(failure.kind if failure else 'failed')}"
        return f"<{tag} message={_quote(self._secrets.mask(message))}{kind}>{body}</{tag}>"


def _split_id(test_id: str, suite: str) -> tuple[str, str]:
    """The class and name that the runner's own XML would have."""
    path, bracket, parameters = test_id.partition("[")
    if "::" in path:
        file, *classes, name = path.split("::")
        module = file.removesuffix(".py").replace("/", ".")
        return ".".join([module, *classes]), name + bracket + parameters
    owner, _, name = path.rpartition(".")
    dotted = owner and re.fullmatch(r"[\w.$]+", path) and name != "py"
    return (owner, name + bracket + parameters) if dotted else (suite, test_id)


def _totals(counts: Counter[int]) -> str:
    tags = Counter[str]()
    for status, tag in _TAGS.items():
        tags[tag] += counts[status]
    failed = f'failures="{tags["failure"]}" errors="{tags["error"]}"'
    return f' tests="{counts.total()}" {failed} skipped="{tags["skipped"]}"'


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))


def _quote(text: str) -> str:
    return '"' + _text(text).replace("\t", "&#9;").replace("\n", "&#10;") + '"'
