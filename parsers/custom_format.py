"""The configuration file's format: checks parsed TOML, and compiles its patterns.

This is a stored format. A later version may add keys, but must read a version-1 file as it is.
Patterns are RE2's, which take linear time whatever the pattern and the log.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar

import re2

from logtui.model.failure import Role
from logtui.parsers.text.patterns import lazy

VERSION = 1
# Matching is linear in the line, but slows with the size of the compiled pattern.
MAX_PATTERN_LENGTH = 1000
MAX_PATTERN_PROGRAM = 10_000  # RE2 instructions: `.{100}` takes about 800
MAX_ENTRIES = 100  # of each kind

Pattern: TypeAlias = Any  # re2 has no type hints
T = TypeVar("T")
_KIND = lazy(r"[a-z0-9]++(?:-[a-z0-9]++)*+")


class Mistake(Exception):
    """What is wrong, starting with the key."""


class GroupFormat(NamedTuple):
    start: Pattern
    end: Pattern | None
    name: str


class FailureFormat(NamedTuple):
    pattern: Pattern
    kind: str
    role: Role
    note: str


class Formats(NamedTuple):
    groups: tuple[GroupFormat, ...]
    ranks: tuple[Pattern, ...]
    failures: tuple[FailureFormat, ...]
    ignores: tuple[Pattern, ...]


def read_formats(document: dict[str, Any]) -> Formats:
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise Mistake(f"version: start the file with `version = {VERSION}`")
    if version > VERSION:
        raise Mistake(f"version: needs a newer logtui; this one reads up to version {VERSION}")
    top = _Table(document, "", ("version", "group", "rank", "failure", "ignore"))
    return Formats(
        top.each("group", ("start", "end", "name"), _group),
        top.each("rank", ("pattern",), _rank),
        top.each("failure", ("pattern", "kind", "role", "note"), _failure),
        top.each("ignore", ("pattern",), lambda table: table.pattern("pattern")),
    )


def compile_pattern(source: str) -> Pattern:
    """For UTF-8 bytes, which RE2 matches without converting offsets. No match spans lines."""
    options = re2.Options()
    options.log_errors = False
    options.never_nl = True
    return re2.compile(source.encode(), options)


class _Table:
    def __init__(self, values: dict[str, Any], path: str, keys: tuple[str, ...]) -> None:
        self.values, self.path = values, path
        for key in values:
            if key not in keys:
                raise self.mistake(key[:80], f"unknown key; expected {', '.join(keys)}")

    def mistake(self, key: str, problem: str) -> Mistake:
        return Mistake(f"{self.path}{key}: {problem}")

    def each(self, key: str, keys: tuple[str, ...], read: Callable[["_Table"], T]) -> tuple[T, ...]:
        entries = self.values.get(key, [])
        if not isinstance(entries, list) or not all(isinstance(e, dict) for e in entries):
            raise self.mistake(key, f"write each entry under [[{key}]]")
        if len(entries) > MAX_ENTRIES:
            raise self.mistake(key, f"has more than {MAX_ENTRIES} entries")
        return tuple(read(_Table(e, f"{key}[{n}].", keys)) for n, e in enumerate(entries, 1))

    def text(self, key: str, default: str | None = None) -> str:
        value = self.values.get(key, default)
        if not isinstance(value, str):
            raise self.mistake(key, "is missing" if value is None else "must be a string")
        return value

    def pattern(self, key: str) -> Pattern:
        source = self.text(key)
        if len(source) > MAX_PATTERN_LENGTH:
            raise self.mistake(key, f"is longer than {MAX_PATTERN_LENGTH} characters")
        try:
            pattern = compile_pattern(source)
        except re2.error as error:
            why = error.args[0]
            why = why.decode(errors="replace") if isinstance(why, bytes) else why
            raise self.mistake(key, f"is not an RE2 pattern: {why}") from None
        if pattern.programsize > MAX_PATTERN_PROGRAM:
            raise self.mistake(key, "is too large once compiled; use smaller repeat counts")
        if pattern.search(b"") and pattern.search(b"\0"):
            raise self.mistake(key, "matches every line")
        return pattern


def _group(table: _Table) -> GroupFormat:
    end = table.pattern("end") if "end" in table.values else None
    return GroupFormat(table.pattern("start"), end, table.text("name", ""))


def _rank(table: _Table) -> Pattern:
    pattern = table.pattern("pattern")
    if b"rank" not in pattern.groupindex:
        raise table.mistake("pattern", r"must capture the number, as in (?P<rank>\d+)")
    return pattern


def _failure(table: _Table) -> FailureFormat:
    kind, role = table.text("kind", "custom"), table.text("role", "cause")
    if not _KIND.fullmatch(kind):
        raise table.mistake("kind", "must be lower-case words joined by hyphens")
    if role not in (Role.CAUSE, Role.SYMPTOM):
        raise table.mistake("role", 'must be "cause" or "symptom"')
    return FailureFormat(table.pattern("pattern"), kind, Role(role), table.text("note", ""))
