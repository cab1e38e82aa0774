"""Failures have one reason if they differ only in numbers, paths, ids and test parameters."""

from collections.abc import Iterable
from typing import NamedTuple

from logtui.model.failure import FailureLine, Role
from logtui.model.slicing import paced
from logtui.model.status import Kind
from logtui.model.tree import ROOT, Tree
from logtui.parsers.text.likeness import message_shape, without_cases
from logtui.parsers.text.patterns import lazy

_COMPARISONS = ("assert ", "assertion `left", "expect(", "Expected equality of")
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
        return self._comparisons.setdefault((without_cases(function), shape), message)


def _without(parameters: str, message: str) -> str:
    """The exception's own name stays, even where a test is parametrised by it."""
    words = {w for w in _WORD.findall(parameters) if len(w) >= _SHORTEST_PARAMETER}
    name, colon, rest = message.partition(" ")
    if not any(word in rest for word in words):
        return message
    return name + colon + _WORD.sub(lambda word: "#" if word[0] in words else word[0], rest)
