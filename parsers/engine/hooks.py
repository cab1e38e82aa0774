"""All that the engine knows of a parser: its rules, and the methods that it calls.

`rules` shows how one is written.
"""

import re
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, TypeAlias

from logtui.parsers.engine.chunk import Chunk, Line

Match: TypeAlias = re.Match[str]
# A handler returns True to keep the line from all later rules and parsers.
Handler: TypeAlias = Callable[[Any, Line, Match], bool | None]

# An anchored pattern sees this much of a line; the handler still has all of `line.text`.
MAX_MATCHED = 8192


class Rule(NamedTuple):
    markers: tuple[str, ...]
    pattern: re.Pattern[str]
    anywhere: bool
    raw: bool
    handler: Handler


class Hooks:
    # Sets of literals that are too common to wake a rule. `survey` asks `chunk.found` for them.
    surveyed: ClassVar[tuple[tuple[str, ...], ...]] = ()
    rules: ClassVar[tuple[Rule, ...]] = ()
    place: int  # in `Setup.formats`

    def __init_subclass__(cls) -> None:
        methods = filter(callable, vars(cls).values())  # asking a lazy pattern would compile it
        declared = (getattr(method, "rules", ()) for method in methods)
        cls.rules = (*cls.rules, *(rule for rules in declared for rule in rules))

    def __init__(self, scope: Any) -> None:
        """It is made when it wakes, with its source's `Scope`."""

    def watch(self, line: Line) -> bool | None:
        """Sees every line, before this parser's rules do, while `scope.watch(self, True)` holds."""
        return None

    def survey(self, chunk: Chunk, start: int, stop: int) -> None:
        """Sees the chunk's lines `start` to `stop` in bulk, before any rule sees them."""

    def closed(self, group: int, at: int) -> None:
        """A group that this parser opened has ended before line `at`, whoever ended it.

        With `scope.at_end`, it was the log that ended, and the group is left unfinished unless
        this method says otherwise.
        """

    def finish(self, at: int) -> None:
        """The log ends before line `at`. Groups that are still open are closed after this."""
