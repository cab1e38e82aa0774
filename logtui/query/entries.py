"""The typed records of `logtui.read` and `--json`. Lines count from 1 within their source."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from logtui.query.comparing.history import SeenBefore

_Entry = TypeVar("_Entry")


@dataclass(frozen=True, slots=True)
class Job:
    name: str
    status: str
    source: str
    line: int | None  # None while it has no log
    duration: float | None
    log_missing: bool
    commit: str | None
    runner: str | None
    image: str | None
    changed: list[str] | None  # which of those three differ from the earlier run's


@dataclass(frozen=True, slots=True)
class Reason:
    message: str
    jobs: list[str]
    tests: int
    seen_before: SeenBefore | None
    role: str
    shared_words: list[str]  # of its jobs' names, which no green job has
    source: str
    line: int


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    status: str
    line: int
    duration: float | None
    job: str | None
    source: str


@dataclass(frozen=True, slots=True)
class File:
    """One run of a test file."""

    name: str
    status: str
    backend: str | None
    line: int
    duration: float | None
    source: str


@dataclass(frozen=True, slots=True)
class Test:
    __test__ = False  # so that pytest does not try to collect it

    id: str
    file: str | None
    status: str
    run: int
    attempts: int
    duration: float | None
    backend: str | None
    line: int
    message: str | None
    source: str
    job: str | None = None
    seen_before: SeenBefore | None = None


@dataclass(frozen=True, slots=True)
class Failure:
    line: int
    source: str
    message: str
    kind: str
    role: str
    ranks: list[int]
    test: str | None
    evidence: str | None
    copies: int
    table: list[list[str]] | None
    new: bool | None
    job: str | None = None
    rerun: str | None = None
    hosts: list[str] = field(default_factory=list)
    hint: str | None = None
    guess: bool = False
    transient: bool | None = None


@dataclass(frozen=True, slots=True)
class Attempt:
    """One start of a job that was restarted or requeued."""

    status: str
    source: str
    line: int
    step: int | None  # the last that it reached
    message: str | None  # what ended it
    ranks: list[int]
    hosts: list[str]


@dataclass(frozen=True, slots=True)
class HostRanks:
    name: str
    ranks: list[int]


@dataclass(frozen=True, slots=True)
class RankState:
    """The ranks that ended alike, at the same last step and collective."""

    state: str
    ranks: list[int]
    hosts: list[str]
    step: int | None
    line: int | None  # None if they printed nothing
    source: str | None
    collective: str | None
    processes: list[str]  # where their ranks are not known


@dataclass(frozen=True, slots=True)
class Metric:
    """The values are finite ones."""

    name: str
    first: float | None
    last: float | None
    min: float | None
    max: float | None
    points: int
    printed_as: str


@dataclass(frozen=True, slots=True)
class Anomaly:
    kind: str
    line: int
    source: str
    ranks: list[int]
    hosts: list[str]
    message: str


@dataclass(frozen=True, slots=True)
class NetworkSetting:
    name: str
    value: str
    hosts: list[str]


@dataclass(frozen=True, slots=True)
class SettingChange:
    name: str
    was: str
    now: str
    source: str
    line: int


@dataclass(frozen=True)
class Changes(Generic[_Entry]):
    """Since the last of the earlier runs. With none, the lists are empty."""

    newly_failing: list[_Entry]
    still_failing: list[_Entry]
    fixed: list[_Entry]
    not_run: list[_Entry]
    added: list[_Entry]
    removed: list[_Entry]
    slower: list[_Entry]


@dataclass(frozen=True, slots=True)
class Report:
    verdict: str
    lines: int
    counts: dict[str, int]
    ranks: list[int]
    backends: list[str]
    steps: list[Step]
    files: list[File]
    tests: list[Test]
    failures: list[Failure]
    notices: list[str]
    partial: bool
    jobs: list[Job]
    reasons: list[Reason]
    attempts: list[Attempt]
    hosts: list[HostRanks]
    states: list[RankState]
    metrics: list[Metric]
    anomalies: list[Anomaly]
    network: list[NetworkSetting]
    clock_notes: list[str]
    duration: float | None
    changes: Changes[Test]
    step_changes: Changes[Step]
    setting_changes: list[SettingChange]
    secrets_masked: int = 0
