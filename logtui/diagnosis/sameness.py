"""Failures have one reason if they differ only in numbers, paths, ids and test parameters."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from logtui.model.failure import FailureLine, Role
from logtui.model.slicing import paced
from logtui.model.status import Kind
from logtui.model.tree import ROOT, Tree
from logtui.parsers.text.patterns import lazy

# The start of a message names the reason; its end tends to hold the values of one case.
COMPARED_CHARACTERS = 100

_COMPARISONS = ("assert ", "assertion `left", "expect(", "Expected equality of")
# Each branch starts only at the start of a word and never gives characters back.
PATHS_DATES_AND_HASHES = (
    r"(?<![\w.~+@/\\-])(?:[A-Za-z]:)?[\w.~+@-]*+[/\\][\w.~+@/\\-]*+"  # a path
    r"|\b(?:tmp\w{6,}+|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)\b)"
    r"|(?<![^\W_])(?=[a-fA-F]*+\d)(?:0x)?[\da-fA-F]{4,}+(?![^\W_])"  # a hash or an address
)
_CHANGING = lazy(
    rf"{PATHS_DATES_AND_HASHES}"
    r"|(?<![^\W_])[A-Za-z]*+\d++[A-Za-z]++\d[A-Za-z\d]*+"  # a random id
    r"|(?:(?<![\w)\]])-)?\d++(?:e[+-]\d++)?(?: ?[KMGT]i?B\b)?"
)
_RUNS = lazy(r"#(?:[ .,:_+-]*+#)++")
_SPACES = lazy(r"[ \t]{2,}+|\t")
_CASE = lazy(r"(\b[Tt]est\w{0,200}+)\[[^\]]{0,300}+\]")
# PyTorch writes the device and the type into a test's name, and not in brackets.
_DEVICE = lazy(r"_(?:cpu|cuda|xpu|mps|meta)(?:_(?:b?float|u?int|complex)\d{1,3}|_bool)?\b")
_WORD = lazy(r"\w++")
_SHORTEST_PARAMETER = 3


class ReasonKey(NamedTuple):
    role: Role
    shape: str


class Sameness:
    """Keys can be compared across logs, so long as one object made them."""

    def __init__(self) -> None:
        self._comparisons: dict[tuple[str, str], str] = {}

    def keys(self, tree: Tree, failures: Iterable[FailureLine]) -> list[ReasonKey]:
        return [ReasonKey(failure.role, self._shape(tree, failure)) for failure in paced(failures)]

    def _shape(self, tree: Tree, failure: FailureLine) -> str:
        message, test = failure.message, tree.enclosing(failure.group or ROOT, Kind.TEST)
        function, _, parameters = ("" if test is None else tree.name(test)).partition("[")
        shape = message_shape(_without(parameters, message) if parameters else message)
        if not message.removeprefix("AssertionError: ").startswith(_COMPARISONS):
            return shape
        # Bare comparisons of other numbers have nothing in common, unless one test made them.
        return self._comparisons.setdefault((_DEVICE.sub("", function), shape), message)


@lru_cache(4096)
def message_shape(message: str) -> str:
    text = _DEVICE.sub("", _CASE.sub(r"\1", message))
    return evened(_CHANGING.sub("#", text))[:COMPARED_CHARACTERS]


def evened(masked: str) -> str:
    """However many numbers or spaces stood in a row, there is one `#` or one space."""
    return _SPACES.sub(" ", _RUNS.sub("#", masked))


def _without(parameters: str, message: str) -> str:
    """The exception's own name stays, even where a test is parametrised by it."""
    words = {w for w in _WORD.findall(parameters) if len(w) >= _SHORTEST_PARAMETER}
    name, colon, rest = message.partition(" ")
    if not any(word in rest for word in words):
        return message
    return name + colon + _WORD.sub(lambda word: "#" if word[0] in words else word[0], rest)
