"""The typed records of `logtui.read` and `--json`. Lines count from 1 within their source."""

from dataclasses import dataclass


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
