r"""How a parser is written: a class with one small handler for each kind of line.

    class Bats(Parser):
        signs = ("not ok ",)

        @on("not ok ", r"not ok \d+ (.+)")
        def failed(self, line: Line, match: Match) -> None: ...

Python never sees most lines. One scan of the raw bytes finds the *markers* of all rules, and only
the lines that hold one are cleaned and matched against that rule's pattern. So a marker is a
literal that every matching line contains, and that colour never splits. A marker may end in "\n"
to mean "at the end of a line". A parser does not even exist until one of its *signs* is seen, which
keeps its common markers from slowing other logs.

Parsers are deep-copied to read a live log's end provisionally: keep their state small, and change
the tree only through its methods or its journal.
"""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias, TypeVar

from logtui.parsers.engine.chunk import Chunk, Line
from logtui.parsers.text.patterns import lazy

if TYPE_CHECKING:
    from logtui.parsers.engine.scope import Scope

Match: TypeAlias = re.Match[str]
# A handler returns True to keep the line from all later rules and parsers.
Handler: TypeAlias = Callable[[Any, Line, Match], bool | None]
H = TypeVar("H", bound=Handler)

# An anchored pattern sees this much of a line; the handler still has all of `line.text`.
MAX_MATCHED = 8192


class Rule(NamedTuple):
    markers: tuple[str, ...]
    pattern: re.Pattern[str]
    anywhere: bool
    raw: bool
    handler: Handler


def on(
    markers: str | tuple[str, ...], pattern: str, *, anywhere: bool = False, raw: bool = False
) -> Callable[[H], H]:
    """Call a method for each line whose displayed text starts with a match of `pattern`.

    With `anywhere`, the match may start anywhere, so the pattern should begin with a literal.
    With `raw`, it is matched against the decoded line with its prefix, escapes and CRs.
    """

    def register(handler: H) -> H:
        literals = (markers,) if isinstance(markers, str) else markers
        rule = Rule(literals, lazy(pattern), anywhere, raw, handler)
        handler.__dict__.setdefault("rules", []).insert(0, rule)
        return handler

    return register


class Parser:
    # Literals in the raw bytes that show the format. With none, the parser always runs.
    signs: ClassVar[tuple[str, ...]] = ()
    # Sets of literals that are too common to wake a rule. `survey` asks `chunk.found` for them.
    surveyed: ClassVar[tuple[tuple[str, ...], ...]] = ()
    rules: ClassVar[tuple[Rule, ...]] = ()

    def __init_subclass__(cls) -> None:
        declared = (getattr(member, "rules", ()) for member in vars(cls).values())
        cls.rules = (*cls.rules, *(rule for rules in declared for rule in rules))

    def __init__(self, scope: "Scope") -> None:
        self.scope = scope
        self.tree = scope.tree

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
