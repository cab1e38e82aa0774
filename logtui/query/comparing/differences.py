"""What changed since the earlier run: its settings, versions, loss and throughput."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logtui.diagnosis.jobs import line_range
from logtui.loading.log import Log
from logtui.model.jobs import JobStatus
from logtui.model.outcome import Outcome
from logtui.model.status import Kind
from logtui.parsers.text.metric_names import Measure
from logtui.parsers.text.patterns import lazy
from logtui.query.cluster.facts import facts_of
from logtui.query.cluster.metrics import Series
from logtui.query.cluster.phrases import number
from logtui.query.comparing.settings import Values, settings_in, versions_in
from logtui.query.scanning import first_blocks
from logtui.query.secrets.shapes import secrets_in

# A job installs and configures before it works, so only its start is read: this many blocks of
# 64 KB for versions, and this many lines for settings, which are far slower to find.
MAX_BLOCKS, MAX_LINES = 1024, 20_000

# By the last word of its name. A model's id is a choice, unlike a job's.
_ALWAYS_DIFFERS = lazy(
    r"(?i)(?:^|[ _./-])(?:(?<!model.)(?<!token.)(?<!dataset.)id|(?:job|run|proc|p|uu|g)id|port|ip"
    r"|host(?:name)?s?|addr(?:ess)?|endpoint|node(?:name|list)?|(?<!lora.)rank|date|started|at"
    r"|(?<!max.)time(?:stamp)?|elapsed|duration|took)$"
)
# Within a path or a name: a date or a time, a job's number, a hash, a temporary name, an address.
_STAMPED = lazy(
    r"\d{2,4}(?:[-_:/T ]\d\d){2,5}+(?:[.,]\d++)?|[A-Z][a-z]{2}\d\d_[\w.-]++|[\da-f-]{36}"
    r"|0x[\da-f]++|(?=[a-f]{0,40}+\d)[\da-f]{7,}+|\d{5,}+|tmp[\w.]{6,}+|torchelastic_\w++|://[\w.-]++:\d++"
    r"|\d{1,3}(?:\.\d{1,3}){3}(?::\d++)?"
)
_NUMBER = lazy(r"[\d.e+, \[\]()-]++")


class Difference(NamedTuple):
    name: str
    was: str
    now: str
    line: int

    def in_words(self) -> str:
        return f"{self.name}: {self.was} → {self.now}"


class Differences(NamedTuple):
    settings: Sequence[Difference] = ()
    versions: Sequence[Difference] = ()
    metrics: Sequence[Difference] = ()  # at the last step that both runs printed
    notices: Sequence[str] = ()  # of what was left unread
    outcome: Outcome | None = None  # of the new log, when they were worked out

    def by_heading(self) -> dict[str, Sequence[Difference]]:
        return {"Settings": self.settings, "Versions": self.versions, "Same step": self.metrics}


def compare(old: Log, new: Log) -> Differences:
    versions: dict[tuple[str, ...], Difference] = {}
    notices: set[str] = set()
    for before, now in _spans(old, new):
        for each in _versions(_versions_of(old, before, notices), _versions_of(new, now, notices)):
            versions.setdefault(each[:3], each)
    said = " ".join(f.message for f in new.outcome.failures[:3]).lower() if new.outcome else ""
    named_first = sorted(versions.values(), key=lambda each: each.name.lower() not in said)
    settings = _settings(_settings_of(old, notices), _settings_of(new, notices))
    taken = {each.line for each in named_first}
    return Differences(
        [each for each in settings if each.line not in taken],
        named_first,
        list(_metrics(facts_of(old).metrics, facts_of(new).metrics)),
        sorted(notices),
        new.outcome,
    )


def _spans(old: Log, new: Log) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The lines to compare. In a run, those of each failed job and of its namesake."""
    before, jobs = (log.outcome.jobs if log.outcome else () for log in (old, new))
    if len(before) < 2 and len(jobs) < 2:
        yield (0, len(old.lines)), (0, len(new.lines))
        return
    by_name = {job.name: job.groups[0] for job in before if job.groups}
    for job in jobs:
        if job.groups and job.name in by_name and (job.status is JobStatus.FAILED or not jobs[1:]):
            yield line_range(old.tree, by_name[job.name]), line_range(new.tree, job.groups[0])


def _versions_of(log: Log, span: tuple[int, int], notices: set[str]) -> Values:
    read = first_blocks(log.lines, range(*span), MAX_BLOCKS)
    if read != range(*span):
        notices.add(f"versions are compared only in a job's first {MAX_BLOCKS // 16} MB")
    return versions_in(log.lines, read)


def _versions(old: Values, new: Values) -> Iterator[Difference]:
    """A log may name several versions of one package. It changed if one of them is new."""
    for key, versions in new.items():
        added = [each for value, each in versions.items() if value not in old.get(key, versions)]
        if added:
            was = [value for value in old[key] if value not in versions] or list(old[key])
            yield Difference(added[-1].name, was[-1], added[-1].value, added[-1].line)


def _settings_of(log: Log, notices: set[str]) -> Values:
    """Those before the first step of training. A CI job's are mostly ids, and are left out."""
    metrics = facts_of(log).metrics
    is_run = log.outcome is not None and len(log.outcome.jobs) > 1
    if is_run or (len(log.tree.of_kind(Kind.STEP)) and not metrics):
        return {}
    steps = (r.line for series in metrics for r in series.readings if r.step is not None)
    if (stop := min(steps, default=len(log.lines))) > MAX_LINES:
        notices.add(f"settings are compared only in a log's first {MAX_LINES:,} lines")
    return settings_in(log.lines, min(stop, MAX_LINES))


def _settings(old: Values, new: Values) -> Iterator[Difference]:
    """What has several values within one log, as a counter does, is no setting."""
    keys_by_name = Counter(next(iter(values.values())).name for values in new.values())
    for key, values in new.items():
        if len(values) == 1 and len(old.get(key, ())) == 1:
            (was,), (now,) = old[key], values.values()
            secret = any(secrets_in(f"{now.name}={value}") for value in (was, now.value))
            if not (secret or _ALWAYS_DIFFERS.search(now.name) or _alike(was, now.value)):
                name = now.name if keys_by_name[now.name] == 1 else key
                yield Difference(name, was, now.value, now.line)


def _alike(was: str, now: str) -> bool:
    is_number = _NUMBER.fullmatch(now) and now.count(".") != 3 and now.count("-") < 2
    return was == now if is_number else _STAMPED.sub("", was) == _STAMPED.sub("", now)


def _metrics(old: Sequence[Series], new: Sequence[Series]) -> Iterator[Difference]:
    before = {series.name: series for series in old}
    for measures in ({Measure.LOSS}, {Measure.RATE, Measure.STEP_TIME}):
        series = next((s for s in new if s.measure in measures and s.name in before), None)
        if series is None:
            continue
        was, now = _by_step(before[series.name]), _by_step(series)
        if when := next((when for when in reversed(now) if when in was), ""):
            values = number(was[when][0]), number(now[when][0])
            yield Difference(f"{series.name} at {when}", *values, now[when][1])


def _by_step(series: Series) -> dict[str, tuple[float, int]]:
    """The mean over the ranks, and a line, for each `step 40` or `epoch 2, step 40`."""
    steps = zip(series.by_step().tolist(), series.firsts(), strict=True)
    return {first.when: (mean, first.line) for mean, first in steps if first.when}
