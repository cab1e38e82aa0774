"""JSON Lines, alone or among plain text: ranks, backends, errors and test results.

    {"time": "03:04:05", "level": "info", "rank": 0, "backend": "nccl", "msg": "ready"}
    {"time": "03:04:09", "level": "error", "rank": 3, "msg": "loss is not finite", "loss": NaN}
    {"test": "resume", "status": "failed", "duration": 1.5, "msg": "no checkpoint"}

`text.json_rows` says how a record is displayed, and `runners.go.events` reads `go test -json`.
"""

import numpy as np

from logtui.model import kinds, weights
from logtui.model.failure import FailureLine
from logtui.model.speakers import BACKENDS, NO_RANK
from logtui.model.status import BAD, Status
from logtui.model.tree import Tree
from logtui.parsers.engine.chunk import Chunk
from logtui.parsers.engine.rules import Line, Match, Parser, on
from logtui.parsers.engine.scope import CutShort, Scope
from logtui.parsers.ranks.roster import library_code
from logtui.parsers.text.envelope import clean, decode, plain, without_escapes
from logtui.parsers.text.json_rows import (
    LEVELS,
    MAX_RECORD,
    Record,
    Severity,
    docker_line,
    level_name,
    parse,
)
from logtui.parsers.text.patterns import lazy

RANK_KEYS = ("global_rank", "world_rank", "rank", "RANK")
BACKEND_KEYS = ("backend", "dist_backend")
CONTEXT_KEYS = ("extra", "context", "fields")  # where loggers put the caller's own fields
TEST_KEYS = ("nodeid", "test", "test_id", "test_name")
STATUS_KEYS = ("status", "outcome", "result")
STATUS_WORDS = {
    **dict.fromkeys(("passed", "pass", "ok", "success"), Status.PASSED),
    **dict.fromkeys(("failed", "fail", "failure"), Status.FAILED),
    **dict.fromkeys(("skipped", "skip"), Status.SKIPPED),
    **dict.fromkeys(("crashed", "timeout"), Status.CRASHED),
    **{status.label: status for status in (Status.ERROR, Status.XFAILED, Status.XPASSED)},
}

MAX_RANK = 10_000_000  # larger numbers are something else, such as ids

_OBJECT = lazy(rb'\{"[^\n]*+')
_BAD_WORDS = [word for word, level in LEVELS.items() if level >= Severity.ERROR]
_BAD_WORDS += [word for word, status in STATUS_WORDS.items() if status in BAD]
_MARKERS = (
    *(f'"{spelt}"' for word in _BAD_WORDS for spelt in (word, word.upper(), word.title())),
    *(f'"level":{space}{number}' for space in ("", " ") for number in (50, 60)),
    *(f'"{key}":' for key in TEST_KEYS),
)
# Only the errors near the end can explain it.
MAX_ERRORS_KEPT = 20


class RankSpeakers(dict[int, int]):
    """The speaker of each rank, added on first use."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def __missing__(self, rank: int) -> int:
        speaker = self[rank] = self._tree.speakers.add(rank)
        return speaker


_TOO_LONG = CutShort(f"a JSON record of more than {MAX_RECORD:,} bytes was not read")


class JsonLines(Parser):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.speakers = RankSpeakers(self.tree)
        self.run = 0
        self.latest_test: tuple[str, int] | None = None  # its id and its group
        self.errors: list[FailureLine] = []  # the latest; reported when the log ends

    def survey(self, chunk: Chunk, start: int, stop: int) -> None:
        data, offsets = chunk.data, chunk.offsets
        span = offsets[start], offsets[stop]
        if data.find(b'{"', *span) < 0:
            return
        has_backend = data.find(b"backend", *span) >= 0
        if not has_backend and data.find(b"rank", *span) < 0 and data.find(b"RANK", *span) < 0:
            return
        found = [match.start() for match in _OBJECT.finditer(data, *span)]
        lines, who = [], []
        for index in (np.searchsorted(chunk.starts, found, "right") - 1).tolist():
            if record := record_of(data[offsets[index] : offsets[index + 1] - 1]):
                rank = as_rank(_field(record, RANK_KEYS))
                if rank != NO_RANK:
                    lines.append(index)
                    who.append(self.speakers[rank])
                if has_backend and (name := str(_field(record, BACKEND_KEYS)).lower()) in BACKENDS:
                    self.tree.speakers.library_of_line.put(chunk.first + index, library_code(name))
        if lines:
            self.tree.speakers.of_line.fill(np.array(lines) + chunk.first, np.array(who))

    @on(_MARKERS, "")
    def record(self, line: Line, match: Match) -> None:
        record = record_of(line.raw)
        if record is None:
            if len(line.raw) > MAX_RECORD and line.text.startswith("{"):
                self.scope.notices.add(_TOO_LONG)
            return
        status = STATUS_WORDS.get(_word(record, STATUS_KEYS).lower())
        test = _word(record, TEST_KEYS)
        level = LEVELS.get(level_name(record)[1], Severity.INFO)
        if test and status:
            # pytest-reportlog also has a record for collecting each file.
            if record.get("$report_type") != "CollectReport" or status in BAD:
                self._test(line, plain(test), status, record.get("duration"))
        elif level is Severity.FATAL and not self.tree.is_ignored(line.number):
            fatal = self._failure(line, kinds.ERROR_RECORD, weights.UNCAUGHT)
            self.tree.report(fatal._replace(proof=True))
        elif level is Severity.ERROR or _tells_of_an_error(record, status):
            error = self._failure(line, kinds.ERROR_RECORD, weights.MARKED)
            self.errors = [*self.errors[1 - MAX_ERRORS_KEPT :], error]

    def finish(self, at: int) -> None:
        for error in self.errors:
            self.tree.report(error)

    def _test(self, line: Line, name: str, status: Status, seconds: object) -> None:
        tree = self.tree
        if self.latest_test and self.latest_test[0] == name:  # its next phase, such as teardown
            test = self.latest_test[1]
            if tree.status(test) is Status.PASSED:
                tree.set_status(test, status)
        else:
            self.run = self.run or tree.new_run()
            test = tree.add_test(self.scope.top, line.number, name, self.run, status)
            self.latest_test = name, test
        self.scope.claim(line.number, line.number + 1, test)
        if isinstance(seconds, int | float) and 0 <= seconds < 1e9:
            tree.set_duration(test, (tree.duration(test) or 0) + seconds)
        if status in BAD:
            tree.report(self._failure(line, kinds.TEST_FAILURE, weights.REASON))

    def _failure(self, line: Line, kind: str, weight: int) -> FailureLine:
        rank = self.tree.speakers.rank_of_line(line.number)
        ranks = () if rank == NO_RANK else (rank,)
        return FailureLine(line.number, line.text, kind, weight=weight, ranks=ranks)


def _tells_of_an_error(record: Record, status: Status | None) -> bool:
    """By its status or, as a server's answer does, by an `error` object in place of a level."""
    key, level = level_name(record)
    if status in BAD and LEVELS.get(level, Severity.INFO) is Severity.INFO:
        return True
    return key is None and type(record.get("error")) is dict and bool(record["error"])


def as_rank(value: object) -> int:
    if type(value) is str and len(value) < 10 and value.isdecimal():
        value = int(value)
    return value if type(value) is int and 0 <= value < MAX_RANK else NO_RANK


def _field(record: Record, keys: tuple[str, ...]) -> object:
    for key in keys:
        if key in record:
            return record[key]
    inner = (record[key] for key in CONTEXT_KEYS if type(record.get(key)) is dict)
    return next((context[key] for context in inner for key in keys if key in context), None)


def _word(record: Record, keys: tuple[str, ...]) -> str:
    return next((record[key] for key in keys if type(record.get(key)) is str), "")


def record_of(raw: bytes) -> Record | None:
    """The record on a line, from behind any hidden prefix and from inside Docker's wrapper."""
    start = raw.find(b"{")
    if start < 0 or (start and clean(raw[:start] + b"x") != "x"):
        return None
    record = parse(decode(without_escapes(raw[start:])))
    inner = docker_line(record) if record and "log" in record else None
    return (parse(inner) or record) if inner and inner.startswith("{") else record


def pretty(raw: bytes) -> str | None:
    """A line's whole record, indented and safe to display; None if it holds none."""
    import json

    record = record_of(raw)
    if record is None:
        return None
    try:
        text = json.dumps(record, indent=2, ensure_ascii=False)
    except RecursionError:
        return None
    return "\n".join(map(plain, text.split("\n")))
