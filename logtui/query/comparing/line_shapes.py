"""A line's shape: its text with numbers, hashes, paths and times taken out."""

from logtui.diagnosis.sameness import PATHS_DATES_AND_HASHES, evened
from logtui.parsers.text.envelope import clean
from logtui.parsers.text.patterns import lazy

_CHANGING = lazy(rf"{PATHS_DATES_AND_HASHES}|\d++")
_TEMP_OR_SHARD = lazy(
    r" \(?\d{1,4}/\d{1,4}\)?$|(?i:[ ,_-]{0,8}+\(?shard[ _=-]?\d{1,4}(?:(?:/| of )\d{1,4})?\)?)"
    r"|(?<![A-Za-z])tmp[a-z0-9_]{8}(?![a-z0-9])|(?<=tmp\.)\w{10}|pytest-\d++|0x[0-9a-f]{6,}+"
    r"|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=@)[0-9a-f]{40}"
)


def shape(text: str) -> str:
    """Also works on many lines at once, and keeps their newlines."""
    return evened(_CHANGING.sub("#", text))


def shapes_of(data: bytes) -> list[int]:
    """A hash of the shape of each of these whole raw lines."""
    text = "\n".join(map(clean, data.split(b"\n")[:-1]))
    return [hash(line.strip()) for line in shape(text).split("\n")]


def lasting_name(name: str) -> str:
    """The name of a test, file or step without what differs from run to run."""
    return _TEMP_OR_SHARD.sub("", name)
