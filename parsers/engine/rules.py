r"""How a parser is written: a class with one small handler for each kind of line.

    class Bats(Parser):
        @on("not ok ", r"not ok \d+ (.+)")
        def failed(self, line: Line, match: Match) -> None: ...

Python never sees most lines. One scan of the raw bytes finds the *markers* of all rules, and only
the lines that hold one are cleaned and matched against that rule's pattern. So a marker is a
literal that every matching line contains, and that colour never splits. A marker may end in "\n"
to mean "at the end of a line". A parser is not even imported until one of its *signs* in
`registry` is seen, which keeps it and its common markers from slowing other logs.

Parsers are deep-copied to read a live log's end provisionally: keep their state small, and change
the tree only through its methods or its journal.
"""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.hooks import MAX_MATCHED, Handler, Hooks, Match, Rule
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.patterns import lazy

__all__ = ["MAX_MATCHED", "Line", "Match", "Parser", "Rule", "foreseen", "guarded", "on", "rule"]

H = TypeVar("H", bound=Handler)


def rule(
    handler: Handler,
    markers: str | tuple[str, ...],
    pattern: str | None = None,
    *,
    anywhere: bool = False,
    raw: bool = False,
    when: Callable[[Any], object] | None = None,
) -> Rule:
    """Call a handler for each line whose displayed text starts with a match of `pattern`.

    With no pattern, the text must start with one of the markers.
    With `anywhere`, the match may start anywhere, so the pattern should begin with a literal.
    With `raw`, it is matched against the decoded line with its prefix, escapes and CRs.
    With `when`, the line means something only while that is true of the parser.
    """
    literals = (markers,) if isinstance(markers, str) else markers
    source = "|".join(map(re.escape, literals)) if pattern is None else pattern
    return Rule(literals, lazy(source), anywhere, raw, guarded(handler, when) if when else handler)


def on(markers: str | tuple[str, ...], pattern: str | None = None, **how: Any) -> Callable[[H], H]:
    """Make a method the handler of a `rule`."""

    def register(handler: H) -> H:
        handler.__dict__.setdefault("rules", []).insert(0, rule(handler, markers, pattern, **how))
        return handler

    return register


def foreseen(handler: H) -> H:
    """Marks a handler that `green_tests` allows for: its markers do not end a run of them."""
    handler.__dict__["foreseen"] = True
    return handler


def guarded(handler: Handler, when: Callable[[Any], object]) -> Handler:
    return lambda parser, line, match: handler(parser, line, match) if when(parser) else None


class Parser(Hooks):
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.tree = scope.tree
