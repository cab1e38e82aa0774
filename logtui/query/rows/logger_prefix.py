"""The prefix that a logger puts before its message, which the viewer keeps out of sight.

    (Worker pid=4414) ERROR 04-12 09:15:02 [core.py:88] text
    2026-04-12 09:15:02,118 - shop.cart - WARNING - text
    [rank3]:[E412 09:15:02.118 socket.cpp:209] text

It is read a field at a time. A clock, a level or a place in the source certainly belongs to it, and
a name does only if one of those follows. With no clock it is short, like `[ERROR]`, and stays.
"""

from typing import NamedTuple

from logtui.parsers.text.layers import TIME, ZONE
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import IN_GUTTER, STACK, body

_MAX_NAMES_IN_A_ROW = 2
_LEVELS = "TRACE|DEBUG|INFO|NOTICE|WARNING|WARN|ERROR|SEVERE|CRITICAL|FATAL"
_LETTERS = {"W": "W", "E": "E", "S": "E", "C": "E", "F": "E"}
_DATE = r"(?:\d{2,4}+[-/]\d\d(?:[-/]\d{2,4}+|)[T ]|)"
_BRACKET = r"\[[^\[\]]{1,100}+\]"
_SEPARATOR = r"(?: {0,8}+(?:-{1,3}+|\||:|>>)(?= |$)|)"

_PROCESSES = lazy(r"(?:\((?:[\w<][^()]{0,160}? |)pid=\d{0,9}+(?:, ip=[\w.:]{1,45}+|)\) ?+)++")
_STACK, _IN_GUTTER = lazy(STACK), lazy(IN_GUTTER)
_FIELD = lazy(
    rf"(?:== |)[ \t]{{0,8}}+(?:(?P<clock>(?:[IWEF]\d{{4}} |{_DATE}){TIME}(?:[.,]\d{{1,9}}+|)"
    rf"(?: ?{ZONE}| UTC|))(?=\s|$)"
    rf"|(?P<level>{_LEVELS})(?=[\s:]|$)|(?P<place>[\w./-]{{1,200}}+:\d{{1,6}}+\])"
    rf"|(?P<bracket>{_BRACKET})|(?P<name>[a-z\d][\w.$:]{{0,80}}+)(?= )){_SEPARATOR}"
)
# What a bracket may hold.
_CLOCK = lazy(TIME)
_LEVEL = lazy(rf"\[(?:(?i:({_LEVELS}))[ \]|]|([IWEF])(?:\d{{3,4}}+ |[ \]]))|([IWEF])\d{{4}} ")
_PLACE = lazy(r"\.(?:py|cc|cpp|go|rs):\d")
# After the level, as Java's loggers put it. Spring's has a pid and a thread first.
_LOGGER_NAME = lazy(
    rf"(?: \d{{1,9}}+ ---(?: {_BRACKET}){{1,3}}+|) {{1,8}}+"
    r"[a-z]\w{0,40}+(?:\.[\w$]{1,60}+){1,12}+ {1,40}+[-:](?= )"
)
_PYTHON_DEFAULT = lazy(rf"({_LEVELS}):[a-z_][\w.]{{0,80}}+:")


class LoggerPrefix(NamedTuple):
    start: int = 0  # after any launcher's prefix that must stay
    stop: int = 0
    level: str = ""  # "E" for an error or worse, "W" for a warning


def logger_prefix(text: str, in_gutter: bool, keep_clock: bool = False) -> LoggerPrefix:
    """With `in_gutter`, the gutter says who printed the line, so a launcher's prefix goes too."""
    launcher = (_IN_GUTTER if in_gutter else _STACK).match(text)
    start = launcher.end() if launcher else 0
    process = _PROCESSES.match(text) or _PROCESSES.match(text, start)
    stop, level = max(start, process.end()) if process else start, ""
    if not keep_clock:
        stop, level = _header(text, stop)
    if in_gutter and stop == start and not keep_clock:  # such as Open MPI's `[oak2:44140] `
        stop = max(stop, len(text) - len(body(text)))
    if in_gutter or (process and process.start() == 0):
        start = 0
    return LoggerPrefix(start, stop, _LETTERS.get(level[:1].upper(), ""))


def message_of(text: str) -> str:
    """The line without any prefix. Its indentation is kept."""
    return body(text[logger_prefix(text, in_gutter=False).stop :] if _CLOCK.search(text) else text)


def _header(text: str, start: int) -> tuple[int, str]:
    """Where it ends, and its level."""
    if default := _PYTHON_DEFAULT.match(text, start):
        return default.end(), default[1]
    at = stop = start
    level, timed, names = "", False, 0
    while names <= _MAX_NAMES_IN_A_ROW and (field := _FIELD.match(text, at)):
        at, bracket = field.end(), field["bracket"] or ""
        lettered = _LEVEL.match(bracket or field["clock"] or "")
        its_level = field["level"] or (lettered[lettered.lastindex or 0] if lettered else "")
        is_clock = bool(field["clock"] or _CLOCK.search(bracket))
        if (its_level and level) or (is_clock and timed) or "rank" in bracket.lower():
            break  # the message begins with it
        if its_level or is_clock or field["place"] or _PLACE.search(bracket):
            stop, level, timed, names = at, level or its_level, timed or is_clock, 0
        elif field["name"] and stop == start:
            break  # ordinary words come first
        else:
            names += 1
    if level and (name := _LOGGER_NAME.match(text, stop)):
        stop = name.end()
    if not timed or not (level or text[stop:].strip()):
        return start, ""
    return (stop + 1 if text.startswith((" ", "\t"), stop) else stop), level
