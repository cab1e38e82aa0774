"""The program's own clock: the stamp that its logger puts at the start of a line.

    [rank3]: 2026-04-12 09:15:02,118 INFO text            Python's logging, DeepSpeed, NCCL, ISO
    [INFO|trainer.py:88] 2026-04-12 09:15:02,118 >> text  transformers; also 04/12/2026 09:15:02
    W0412 09:15:02.118000 4411 fit.py:88] text            glog; in PyTorch's C++, [W412 09:15:02
    INFO 04-12 09:15:02 [core.py:88] text                 vLLM; mmengine has 04/12 09:15:02
    [1775985302.118204] [oak2:4414 :0] text               UCX

A time further into a line is what the line is about, such as a build's date or an estimate.
"""

from datetime import UTC, datetime
from typing import NamedTuple

from logtui.parsers.text.envelope import envelope, unwrapped
from logtui.parsers.text.layers import TIME, ZONE
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import STACK

DAY = 86400
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_LEVEL = r"(?:TRACE|DEBUG|INFO|WARNING|WARN|ERROR|CRITICAL|FATAL)"
_GAP = r"[ \t|:-]{0,12}+"
_FIELD = rf"(?:\[[^\]\n]{{0,80}}+\]|{_LEVEL}(?::[\w.]{{1,80}}+:|)|[Rr]ank[ =]?\d{{1,7}}+)"
_LEAD = (
    rf"(?:{_GAP}{_FIELD}){{0,4}}?{_GAP}(?:[\[(]|datetime: |time(?:stamp|)=\"?|)"
    rf"(?:\w{{1,16}}+ [DIWEF] |{_LEVEL} |)"
    r"|slurmstepd[\w-]{0,64}+: error: \*\*\* \w++ [\w.+]++ ON [\w.-]++ CANCELLED AT "
)
_DATE = (
    r"(?:[IWEF]|)(?P<year>\d{4})[-/:.]?(?P<month>\d\d)[-/:.]?(?P<day>\d\d)(?:[T_-]|,? )"
    r"|(?P<first>\d\d)[-/.](?P<second>\d\d)(?:[-/.](?P<last>\d{4}|(?<=\[.{6})\d\d)|),? "
    r"|[IWEF](?P<glog>\d{3,4}+) "
    rf"|(?:[A-Z][a-z][a-z] |)(?P<name>{'|'.join(_MONTHS)}) (?P<nth>[ \d]?\d) "
    r"|(?<![^\[( ])"
)
_STAMP = lazy(
    rf"(?:{STACK})(?:{_LEAD})(?:(?:{_DATE})(?P<time>{TIME}(?:[.,]\d{{1,9}}+|))"
    rf"(?P<half> [AP]M\b|)(?P<zone>{ZONE}|)|(?<=\[)(?P<epoch>\d{{10}}\.\d{{3,9}}+)(?=\]))"
)
_ZONE = lazy(rf"{TIME}[.\d]{{0,10}}+({ZONE})")
_MAX_READ = 1000
_FAR_FUTURE = 1e10


class ClockStamp(NamedTuple):
    """As printed. A part of the date that is left out is 0."""

    year: int
    month: int
    day: int
    seconds: float  # since midnight
    zone: int | None = None  # seconds east of UTC
    swappable: bool = False  # the day may have been written before the month
    counted: bool = False  # it was printed as a count since 1970, which hides the local zone


def stamp_of(raw: bytes) -> ClockStamp | None:
    """A line's envelope's stamp, or else the program's own."""
    wrapper = envelope(raw)
    if wrapper.time is None:
        return read_stamp(unwrapped(raw[:_MAX_READ] if raw[:1] != b"{" else raw).lstrip("\r"))
    if wrapper.time < DAY:
        return ClockStamp(0, 0, 0, wrapper.time)
    zone = _ZONE.search(wrapper.prefix)
    stamp = from_epoch(wrapper.time, zone_seconds(zone[1]) or 0 if zone else 0)
    return stamp and stamp._replace(counted=b"_bk;t=" in raw[:_MAX_READ])


def read_stamp(text: str) -> ClockStamp | None:
    """The clock of a displayed line."""
    found = _STAMP.match(text)
    if not found:
        return None
    if found["epoch"]:
        return from_epoch(float(found["epoch"]))
    hour, minute, second = map(float, found["time"].replace(",", ".").split(":"))
    if hour > 23 or minute > 59:
        return None
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == " PM" else 0)
    year = month = day = 0
    if found["year"]:
        year, month, day = map(int, found.group("year", "month", "day"))
    elif found["glog"]:
        month, day = divmod(int(found["glog"]), 100)
    elif found["name"]:
        month, day = _MONTHS.index(found["name"]) + 1, int(found["nth"])
    elif found["first"]:
        month, day = int(found["first"]), int(found["second"])
        year = int(found["last"][-2:]) + 2000 if found["last"] else 0
    swappable = bool(found["last"]) or month > len(_MONTHS)
    seconds = hour * 3600 + minute * 60 + second
    return ClockStamp(year, month, day, seconds, zone_seconds(found["zone"]), swappable)


def after_stamp(text: str) -> str:
    """A displayed line from the end of its clock, if it has one."""
    found = _STAMP.match(text)
    return text[found.end() :] if found else text


def from_epoch(time: float, zone: int = 0) -> ClockStamp | None:
    if not 0 <= time + zone < _FAR_FUTURE:
        return None
    at = datetime.fromtimestamp(time + zone, UTC)
    return ClockStamp(at.year, at.month, at.day, (time + zone) % DAY, zone, counted=True)


def zone_seconds(zone: str) -> int | None:
    if len(zone) <= 1:
        return 0 if zone else None
    return int(f"{zone[0]}1") * (int(zone[1:3]) * 3600 + int(zone[-2:]) * 60)
