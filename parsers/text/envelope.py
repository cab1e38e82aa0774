r"""What is wrapped around a line's text: a job column, a timestamp, colour, overwritten progress.

    build<TAB>Run tests<TAB>2026-01-02T03:04:05.1234567Z 10%\r\e[32m100%\e[0m\r

displays as `100%`. Every function here looks at one line alone, so any line can be shown without
reading those before it.
"""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from pygments.util import guess_decode

from logtui.model.lines import Lines
from logtui.parsers.text.json_rows import docker_line, docker_time, parse, row
from logtui.parsers.text.layers import (
    COLOUR,
    COLUMNS,
    DAMAGED_MARK,
    ENVELOPE,
    ESCAPE,
    SEQUENCE,
    SPELT_ESCAPES,
    STAMP,
)
from logtui.parsers.text.patterns import lazy

_ESC = r"\x1b"
_NOT_ASCII = bytes(range(0x80, 0x100))  # stripped after a cut, which may have torn a character
_DOCKER = '{"log":'
_PREFIX = lazy(rf"(?:{COLUMNS}(?={DAMAGED_MARK}\d{{4}}-))??{ENVELOPE}")
# A short cut for most lines: one timestamp or none, then nothing that could begin another layer,
# and printable ASCII without the `^` of a spelt escape.
_SIMPLE = lazy(
    rf"(?:{STAMP} (?![\d?{{]|\w\w[OE]|std)|(?![\d?{{_]|\[(?:\d{{4}}-|[a-z]++ \d)|\w\w\w, ))"
    r"([ -\]_-~]*+)\r*+".encode()
)
_VEIL_STARTS = "\x00\x1b" + "".join(spelt[0] for spelt in SPELT_ESCAPES)
_VEIL = rf"(?:\x00++|{ESCAPE}{SEQUENCE})"
_VEILED = lazy(rf"({_VEIL}++)({DAMAGED_MARK}\[?\d\d[\d:.TZ+-]{{6,33}}+\]?)({_VEIL}*+)")
_RECORD_START = lazy(rf"{_VEIL}*+\ufeff?(?=\{{)")
_ONLY_VEILS = lazy(rf"(?:{_VEIL}|\s)*+")
_FURTHER_STARTS = _VEIL_STARTS + "{\ufeff"
# The folds and timers of GitLab and Travis, which erase themselves on a terminal.
_MARKER = lazy(
    r"(?:section_(?:start|end):\d{1,12}:[\w.-]{1,200}+(?:\[[^\]\r]{0,200}+\])?"
    r"|travis_(?:fold|time):(?:start|end):[^\s\x1b]{1,300}+)(?:\r|$|(?=\x1b))"
)
# Jenkins keeps its links in the log as concealed text.
_CONSOLE_NOTE = lazy(r"\x1b\[8mha:[A-Za-z0-9+/=]*+\x1b\[0m")
_SPELT_ESCAPE = lazy(rf"{ESCAPE}(?={SEQUENCE})")
_COLOUR = lazy(COLOUR)
_RAW_SEQUENCE = lazy(rf"\x1b{SEQUENCE}".encode())
# All that a terminal would act on, except colour, tabs and CR.
_CONTROL = lazy(
    rf"\x1b(?!{COLOUR.removeprefix(_ESC)})"
    r"(?:\[[0-?]*+[ -/]*+[@-~]|[\]_P^X][^\x07\x1b]*+(?:\x07|\x1b\\)|[ -/]*+[0-~]?)"
    r"|[\x00-\x08\x0a-\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufeff\u2028\u2029\u202a-\u202e\u2066-\u2069]+"
)


class Envelope(NamedTuple):
    prefix: str  # all that is hidden before the text
    job: str  # the columns of `gh run view --log`, or ""
    step: str
    time: float | None  # seconds since 1970, or since midnight where the log gives no date


def decode(raw: bytes) -> str:
    """A line in UTF-8, perhaps with a torn character, or in Latin-1 or Windows-1252."""
    text, encoding = guess_decode(raw)
    if encoding == "utf-8":  # importing ftfy would slow every start
        return str(text)
    from ftfy import fix_encoding

    return fix_encoding(text, restore_byte_a0=False)


def clean(raw: bytes) -> str:
    """The line's displayed text: what parsers match, searches look at and reports print."""
    if (text := simple_text(raw)) is not None:
        return text
    text = coloured(raw)
    return _COLOUR.sub("", text) if "\x1b" in text else text


def simple_text(raw: bytes) -> str | None:
    """Of a line with nothing to take off but a stamp, for which all these functions agree."""
    if simple := _SIMPLE.fullmatch(raw):
        text = simple[1].decode()
        if "section_" not in text and "travis_" not in text:
            return text
    return None


def coloured(raw: bytes) -> str:
    """The displayed text with its colour codes, and no other escape or control but tabs."""
    text = _opened(raw)
    return _last_drawn(text) if "\r" in text else text


def unwrapped(raw: bytes) -> str:
    """As `clean`, but with all that was drawn: a launcher's prefix comes before the first CR."""
    text = _opened(raw)
    return _COLOUR.sub("", text) if "\x1b" in text else text


def without_escapes(data: bytes) -> bytes:
    """Whole raw lines without their colours, erasures and moves, all in one pass."""
    for spelt in SPELT_ESCAPES:
        symbol = spelt.encode()
        if all(byte in data for byte in symbol):  # one byte is found many times faster
            data = data.replace(symbol + b"[", b"\x1b[")
    return _RAW_SEQUENCE.sub(b"", data) if 0x1B in data else data


def _opened(raw: bytes) -> str:
    text = decode(raw.rstrip(b"\r"))
    if prefix := _PREFIX.match(text):
        text = text[prefix.end() :]
    if text and text[0] in _FURTHER_STARTS:
        text = _further(text, opened=prefix is not None)
    if "^[" in text or "␛" in text:
        text = _SPELT_ESCAPE.sub("\x1b", text)
    if "section_" in text or "travis_" in text:
        text = _MARKER.sub("", text)
    if text.isprintable():
        return text
    if "[8mha:" in text:
        text = _CONSOLE_NOTE.sub("", text)
    return _CONTROL.sub("", text)


def _further(text: str, opened: bool) -> str:
    """Take off an envelope that is behind escapes or inside Docker's JSON; show JSON as a row."""
    if text.startswith(_DOCKER) and (inner := docker_line(parse(text) or {})) is not None:
        prefix = _PREFIX.match(inner)
        text, opened = (inner[prefix.end() :], True) if prefix else (inner, False)
    if not opened:
        text = _unveiled(text)[1]
    if start := _RECORD_START.match(text):
        record, brace, after = text[start.end() :].rpartition("}")
        if _ONLY_VEILS.fullmatch(after):
            return row(record + brace) or text
    return text


def plain(text: str) -> str:
    """Any other untrusted text, such as a file's name, made safe to show on one line."""
    if text.isprintable():
        return text
    try:  # Python keeps the bytes of a name that the locale cannot decode as surrogates
        text = decode(text.encode(errors="surrogateescape"))
    except UnicodeEncodeError:
        text = text.encode(errors="replace").decode()
    text = _COLOUR.sub("", _CONTROL.sub("", text.replace("\n", " ")))
    return text.replace("\r", " ").replace("\t", " ")


def envelope(raw: bytes) -> Envelope:
    start = docker_time(raw) or decode(raw.lstrip(b"\0")[:1024].rstrip(_NOT_ASCII))
    prefix = _PREFIX.match(start) or _unveiled(start)[0]
    if not prefix:
        return Envelope("", "", "", None)
    if prefix["milliseconds"]:
        time = int(prefix["milliseconds"]) / 1000
        return Envelope(f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%SZ} ", "", "", time)
    job, step = plain(prefix["job"] or ""), plain(prefix["step"] or "")
    return Envelope(plain(prefix[0]), job, step, _seconds(prefix))


def envelope_at(lines: Lines, line: int) -> Envelope:
    """A document's line's envelope, whether it is inside a learned prefix or around it."""
    inner = envelope(lines.unprefixed(line))
    return inner if inner.prefix else envelope(lines.raw(line))


def _unveiled(text: str) -> tuple[re.Match[str] | None, str]:
    """A prefix that is coloured or follows NULs, and the text without it, in the same colour."""
    veiled = _VEILED.match(text)
    if veiled is None:
        return None, text
    before, stamp, after = veiled.groups()
    bare = stamp + text[veiled.end() :]
    prefix = _PREFIX.match(bare)
    return prefix, before + after + bare[prefix.end() :] if prefix else text


def _seconds(prefix: re.Match[str]) -> float | None:
    dated = prefix["stamp"] or prefix["bracketed"]
    stamp = dated or f"1970-01-01T{prefix['clock']}Z"
    try:
        if prefix["spelt"]:
            return datetime.strptime(
                f"{prefix['spelt']}+0000", "%d %b %Y %H:%M:%S GMT%z"
            ).timestamp()
        return datetime.fromisoformat(stamp).timestamp()
    except (ValueError, OverflowError):
        return None


def _last_drawn(text: str) -> str:
    """A progress bar redraws itself after each CR; only its last state is worth showing."""
    for drawn in reversed(text.split("\r")):
        if _COLOUR.sub("", drawn).strip():
            return drawn
    return ""
