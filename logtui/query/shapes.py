"""A line's shape: its text with numbers, hashes, paths and times taken out."""

from logtui.parsers.text.envelope import clean
from logtui.parsers.text.patterns import lazy

# Each branch starts only at the start of a word and never gives characters back.
_CHANGING = lazy(
    r"(?<![\w.~+@/\\-])[\w.~+@-]*+[/\\][\w.~+@/\\-]*+"  # a path
    r"|\b(?:tmp\w{6,}+|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)\b)"
    r"|(?<![^\W_])(?=[a-fA-F]*+\d)(?:0x)?[\da-fA-F]{4,}+(?![^\W_])"  # a hash or an address
    r"|\d++"
)
_RUNS = lazy(r"#(?:[ .,:_+-]*+#)++")
_SPACES = lazy(r"[ \t]{2,}+|\t")
_TEMP_OR_SHARD = lazy(
    r" \(?\d{1,4}/\d{1,4}\)?$|(?i:[ ,_-]{0,8}+\(?shard[ _=-]?\d{1,4}(?:(?:/| of )\d{1,4})?\)?)"
    r"|(?<![A-Za-z])tmp[a-z0-9_]{8}(?![a-z0-9])|(?<=tmp\.)\w{10}|pytest-\d++|0x[0-9a-f]{6,}+"
    r"|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=@)[0-9a-f]{40}"
)


def shape(text: str) -> str:
    """Also works on many lines at once, and keeps their newlines."""
    return _SPACES.sub(" ", _RUNS.sub("#", _CHANGING.sub("#", text)))


def shapes_of(data: bytes) -> list[int]:
    """A hash of the shape of each of these whole raw lines."""
    text = "\n".join(map(clean, data.split(b"\n")[:-1]))
    return [hash(line.strip()) for line in shape(text).split("\n")]


def lasting_name(name: str) -> str:
    """The name of a test, file or step without what differs from run to run."""
    return _TEMP_OR_SHARD.sub("", name)
