"""What a line or a message says, once all that differs between copies of it is set aside.

A `gist` keeps the numbers that matter, such as a tensor's size. A `shape` keeps none.
"""

from functools import lru_cache

from logtui.parsers.text.layers import TIME
from logtui.parsers.text.patterns import lazy

# Lines are compared by this much of their text.
MAX_COMPARED = 1000
# The start of a message names the reason; its end tends to hold the values of one case.
_MESSAGE_START = 100

_WHO_AND_WHEN = lazy(
    r"0x[0-9a-fA-F]++|(?=[a-f]{0,7}+\d)(?=\d{0,7}+[a-f])[0-9a-f]{8,}+"
    r"|\d{1,3}+\.\d{1,3}+\.\d{1,3}+\.\d{1,3}+(?:\]?[:<]\d++)?"
    rf"|{TIME}(?:[.,]\d++)?"
    r"|\d{1,9}+(?:\.\d{1,9}+)? ?(?:milliseconds|seconds|ms\b)"
    r"|(?i:rank|pid|tid|process|thread|gpu|device|cuda)[ :=_-]{0,3}+\d++"
)
# Each branch starts only at the start of a word and never gives characters back.
_VALUES = lazy(
    r"(?<![\w.~+@/\\-])(?:[A-Za-z]:)?[\w.~+@-]*+[/\\][\w.~+@/\\-]*+"  # a path
    r"|\b(?:tmp\w{6,}+|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)\b)"
    r"|(?<![^\W_])(?=[a-fA-F]*+\d)(?:0x)?[\da-fA-F]{4,}+(?![^\W_])"  # a hash or an address
    r"|(?<![^\W_])[A-Za-z]*+\d++[A-Za-z]++\d[A-Za-z\d]*+"  # a random id
    r"|(?:(?<![\w)\]])-)?\d++(?:e[+-]\d++)?(?: ?[KMGT]i?B\b)?"
)
_RUNS = lazy(r"#(?:[ .,:_+-]*+#)++")
_SPACES = lazy(r"[ \t]{2,}+|\t")
_CASE = lazy(r"(\b[Tt]est\w{0,200}+)\[[^\]]{0,300}+\]")
# PyTorch writes the device and the type into a test's name, and not in brackets.
_DEVICE = lazy(r"_(?:cpu|cuda|xpu|mps|meta)(?:_(?:b?float|u?int|complex)\d{1,3}|_bool)?\b")
_TEMP_OR_SHARD = lazy(
    r" \(?\d{1,4}/\d{1,4}\)?$|(?i:[ ,_-]{0,8}+\(?shard[ _=-]?\d{1,4}(?:(?:/| of )\d{1,4})?\)?)"
    r"|(?<![A-Za-z])tmp[a-z0-9_]{8}(?![a-z0-9])|(?<=tmp\.)\w{10}|pytest-\d++|0x[0-9a-f]{6,}+"
    r"|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=@)[0-9a-f]{40}"
)


def gist(text: str) -> str:
    """Without addresses, pids, ranks and times."""
    return _WHO_AND_WHEN.sub("#", text[:MAX_COMPARED].strip())


def shape(text: str) -> str:
    """With one `#` for each run of numbers, paths, dates and ids, and one space for many."""
    return _SPACES.sub(" ", _RUNS.sub("#", _VALUES.sub("#", text)))


@lru_cache(4096)
def message_shape(message: str) -> str:
    return shape(without_cases(message))[:_MESSAGE_START]


def without_cases(text: str) -> str:
    """Without the parameters of any test that it names."""
    return _DEVICE.sub("", _CASE.sub(r"\1", text))


def lasting_name(name: str) -> str:
    """The name of a test, file or step without what differs from run to run."""
    return _TEMP_OR_SHARD.sub("", name)
