"""`--junit`: JUnit XML with one case a test, and reruns in the form that Surefire gave them."""

import re
from collections.abc import Iterator
from html import escape

import numpy as np

from logtui.model.failure import FailureLine, Role
from logtui.model.jobs import JobStatus
from logtui.model.status import BAD, Kind, Status, Verdict
from logtui.model.tree import ROOT
from logtui.query.failures import describing
from logtui.query.failures.explaining import explaining_lines
from logtui.query.failures.shortening import shorten_message
from logtui.query.query import Query
from logtui.query.secrets.masking import Secrets
from logtui.reports.contents import config_notice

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
    secrets = Secrets(query, show_secrets)
    outside = _outside_tests(query)
    totals = query.shown_counts()
    totals[Status.FAILED] += len(outside)
    # Or a log that is cut off between two tests would be all green.
    is_red = query.verdict in (Verdict.FAILED, Verdict.INCOMPLETE) and not query.selection
    is_unexplained = is_red and not any(totals[status] for status in (*BAD, Status.UNFINISHED))
    if is_unexplained:
        totals[Status.ERROR] += 1
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites{_totals(totals)}>\n'
    cases = _Cases(query, secrets)
    for parent, tests in _by_parent(query):
        counts = np.bincount(query.tree.statuses.array[tests], minlength=len(Status)).tolist()
        file = query.tree.enclosing(parent, Kind.FILE)
        name = secrets.mask(query.tree.name(parent if file is None else file))
        title = secrets.mask(_in_job(query, parent, name))
        yield f"  <testsuite name={_quote(title)}{_totals(counts)}>\n"
        yield from (cases.case(int(test), name) for test in tests)
        yield "  </testsuite>\n"
    if outside:
        counts = _counted(Status.FAILED, len(outside))
        yield f'  <testsuite name="outside any test"{_totals(counts)}>\n'
        for failure in outside:
            owner = describing.subject(query, failure) or query.place(failure.line)[0]
            owner = secrets.mask(_in_job(query, failure.group or ROOT, secrets.mask(owner)))
            name = secrets.mask(f"{failure.kind} at {query.where(failure.line)}")
            yield f"    <testcase classname={_quote(owner)} name={_quote(name)}>"
            yield cases.result("failure", failure.message, failure) + "</testcase>\n"
        yield "  </testsuite>\n"
    if is_unexplained:
        yield f'  <testsuite name="the log"{_totals(_counted(Status.ERROR, 1))}>\n'
        error = cases.result("error", f"the log's verdict is {query.verdict}", None)
        yield f'    <testcase classname="the log" name="verdict">{error}</testcase>\n'
        yield "  </testsuite>\n"
    for note in filter(None, [config_notice(query), secrets.note]):
        yield f"  <!-- {_text(note).replace('--', '-&#45;')} -->\n"
    yield "</testsuites>\n"


def _in_job(query: Query, group: int, name: str) -> str:
    job = query.job_of(group) if query.is_run else None
    return f"{job.name} › {name}" if job and job.name != name else name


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


def _by_parent(query: Query) -> Iterator[tuple[int, np.ndarray]]:
    tests = np.concatenate([ids.astype(np.int32) for ids in query.ids(Kind.TEST)])
    tests = tests[np.argsort(query.tree.parents.array[tests], kind="stable")]
    for run in np.split(tests, np.flatnonzero(np.diff(query.tree.parents.array[tests])) + 1):
        if len(run):
            yield query.tree.parent(int(run[0])), run


class _Cases:
    def __init__(self, query: Query, secrets: Secrets) -> None:
        self._query, self._secrets = query, secrets
        tree = query.tree
        self._of_attempt: dict[int | None, FailureLine] = {}
        for failure in sorted(tree.candidates, key=lambda f: f.weight) if tree.attempts else ():
            group = tree.owner(failure.line) if failure.group is None else failure.group
            self._of_attempt[tree.enclosing(group or ROOT, Kind.ATTEMPT)] = failure

    def case(self, test: int, suite: str) -> str:
        tree = self._query.tree
        status, seconds = tree.status(test), tree.duration(test)
        owner, name = _split_id(self._secrets.mask(tree.name(test)), suite)
        time = "" if seconds is None else f' time="{seconds:.3f}"'
        inside = ""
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
        start = f"    <testcase classname={_quote(owner)} name={_quote(name)}{time}"
        return f"{start}>{inside}</testcase>\n" if inside else f"{start}/>\n"

    def result(self, tag: str, message: str, failure: FailureLine | None) -> str:
        body = ""
        if failure:
            lines = map(self._secrets.line, explaining_lines(self._query, failure, MAX_LINES))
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


def _counted(status: Status, count: int) -> list[int]:
    return [count if each is status else 0 for each in Status]


def _totals(counts: list[int]) -> str:
    tags = {"failure": 0, "error": 0, "skipped": 0}
    for status, tag in _TAGS.items():
        tags[tag] += counts[status]
    failed = f'failures="{tags["failure"]}" errors="{tags["error"]}"'
    return f' tests="{sum(counts)}" {failed} skipped="{tags["skipped"]}"'


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))


def _quote(text: str) -> str:
    return '"' + _text(text).replace("\t", "&#9;").replace("\n", "&#10;") + '"'
