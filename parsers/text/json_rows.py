"""One JSON record: reading it, finding its usual fields, and showing it on one row.

    {"ts": "03:04:05", "level": "warn", "msg": "slow step", "rank": 3, "loss": NaN}

displays as `03:04:05 WARN slow step  rank=3 loss=NaN`. Docker's `{"log": ..., "stream": ...}` and
the output events of `go test -json` only wrap a line of text, and display as that line.
"""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from enum import IntEnum
from functools import cache
from typing import Any, TypeAlias

Record: TypeAlias = dict[str, Any]

# A longer line is a data dump, and parsing it each time that it is drawn would stall the viewer.
MAX_RECORD = 16_000_000

# The first of each that a record has is taken.
TIME_KEYS = ("time", "timestamp", "ts", "@timestamp", "asctime", "@t", "datetime", "created")
LEVEL_KEYS = ("level", "levelname", "severity", "lvl", "log.level", "loglevel", "@l", "@level")
MESSAGE_KEYS = ("message", "msg", "@m", "@message", "MESSAGE", "event", "text", "log")

# Numbers in this range are seconds since 1970 (2001 to 2286); others count from the job's start.
_EPOCH_SECONDS = 1e9, 1e10
# A field that is longer than this goes last, or it would push the others off the screen.
_LONG_FIELD = 300
_DIM, _RESET = "\x1b[2m", "\x1b[0m"


class Severity(IntEnum):
    DEBUG = 0
    INFO = 1
    WARN = 2
    ERROR = 3
    FATAL = 4


LEVELS = {
    **dict.fromkeys(("trace", "debug", "verbose"), Severity.DEBUG),
    **dict.fromkeys(("warn", "warning"), Severity.WARN),
    **dict.fromkeys(("error", "err", "severe"), Severity.ERROR),
    **dict.fromkeys(("fatal", "critical", "crit", "panic", "emergency"), Severity.FATAL),
}
_PINO_LEVELS = {10: "trace", 20: "debug", 30: "info", 40: "warn", 50: "error", 60: "fatal"}
_COLOURS = (_DIM, "\x1b[32m", "\x1b[33m", "\x1b[31m", "\x1b[1;31m")  # by Level
_ESCAPES = str.maketrans(
    {'"': r"\"", "\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t", "\x1b": r"\u001b"}
)
_GO_ESCAPES = str.maketrans({"<": r"\u003c", ">": r"\u003e", "&": r"\u0026"})


def json_spellings(literal: str) -> Iterator[str]:
    """How a marker that is in a record's displayed text may look in its bytes."""
    escaped = literal.translate(_ESCAPES)
    yield escaped
    yield escaped.translate(_GO_ESCAPES)  # Docker is written in Go
    key, equals, value = literal.strip().partition("=")
    if equals and key.isidentifier():  # a field of the row
        yield from (f'{key}":{gap}{value}' for gap in (('"', ' "') if value else ("",)))


def parse(text: str | bytes) -> Record | None:
    """The object that the text is, or None if it is broken or anything else."""
    if len(text) > MAX_RECORD:
        return None
    try:
        record = _fast_loads()(text)
    except ValueError:
        import json  # slower, but it reads NaN, Infinity and raw control characters

        try:
            record = json.loads(text, strict=False)
        except (ValueError, RecursionError):
            return None
    return record if type(record) is dict and record else None


def docker_line(record: Record) -> str | None:
    """The line inside a record of Docker's json-file driver."""
    line = record.get("log")
    return _one_line(line) if type(line) is str and "stream" in record else None


def docker_time(raw: bytes) -> str | None:
    """The timestamp that Docker's wrapper hides, written as a prefix."""
    record = parse(raw) if raw.startswith(b'{"log":') else None
    return f"{record.get('time')} " if record and docker_line(record) is not None else None


def is_go_event(record: Record) -> bool:
    return type(record.get("Action")) is str and ("Package" in record or "ImportPath" in record)


def level_name(record: Record) -> tuple[str | None, str]:
    """The key that holds the level, and the level in lower case."""
    for key in LEVEL_KEYS:
        value = record.get(key)
        if type(value) is str:
            return key, value.lower()
        if type(value) is int and value in _PINO_LEVELS:
            return key, _PINO_LEVELS[value]
    return None, ""


def row(text: str) -> str | None:
    """What to display for a record, or None if the text is none. The caller strips its controls."""
    record = parse(text)
    if record is None:
        return None
    try:
        return _one_line(_go_row(record) if is_go_event(record) else _log_row(record))
    except RecursionError:
        return None


def _log_row(record: Record) -> str:
    """Takes the fields that it names out of `record`."""
    parts = []
    for key in TIME_KEYS:
        if key in record and (time := _time(record[key])):
            parts.append(f"{_DIM}{time}{_RESET}")
            del record[key]
            break
    level_key, level = level_name(record)
    if level_key:
        parts.append(f"{_COLOURS[LEVELS.get(level, Severity.INFO)]}{level.upper()}{_RESET}")
        del record[level_key]
    message = next((record.pop(key) for key in MESSAGE_KEYS if type(record.get(key)) is str), "")
    pairs = [f"{key}={_value(value)}" for key, value in record.items()]
    fields = " ".join(sorted(pairs, key=lambda pair: len(pair) > _LONG_FIELD))
    if message:
        parts.append(message.rstrip())
    if fields:
        parts.append(f" {_DIM}{fields}{_RESET}" if message else fields)
    # A CR would hide all that comes before it.
    return " ".join(parts).replace("\r\n", "\n").replace("\r", "\n")


def _go_row(event: Record) -> str:
    if type(output := event.get("Output")) is str:
        return output
    subject = event.get("Test") or event.get("Package") or event.get("ImportPath")
    return f"{_DIM}{event['Action']} {subject}{_RESET}"


def _time(value: object) -> str | None:
    if isinstance(value, str):
        return value
    if isinstance(value, int | float):
        low, high = _EPOCH_SECONDS
        for per_second in (1, 10**3, 10**6, 10**9):
            if low * per_second <= value < high * per_second:
                moment = datetime.fromtimestamp(value / per_second, UTC)
                return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return None


def _value(value: object) -> str:
    if type(value) is str:
        return value if value and " " not in value else f'"{value}"'
    if type(value) is int:
        return str(value)
    return _dumps()(value)


def _one_line(text: str) -> str:
    text = text.rstrip("\r\n").replace("\n", " ⏎ ")
    return text if text.isascii() else text.encode(errors="replace").decode()  # lone surrogates


@cache
def _fast_loads() -> Callable[[str | bytes], Any]:
    import orjson

    return orjson.loads


@cache
def _dumps() -> Callable[[object], str]:
    import json

    return json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
