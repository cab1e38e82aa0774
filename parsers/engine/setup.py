"""Which parsers read a log, and how."""

from functools import cache
from importlib import import_module
from typing import NamedTuple

from logtui.parsers.engine.hooks import MAX_MATCHED, Hooks, Rule


class Format(NamedTuple):
    source: str | type[Hooks]  # its parser, or where in `logtui.parsers` that is: "ci.azure:Azure"
    # Literals in the raw bytes that show the format. With none, the parser always runs.
    signs: tuple[str, ...] = ()
    streamed: bool = False  # each stream has one for itself

    @property
    def parser(self) -> type[Hooks]:
        return _imported(self.source) if isinstance(self.source, str) else self.source


class Setup(NamedTuple):
    formats: tuple[Format, ...]
    # Try every rule on every line, and skim nothing: the slow, plain way that tests compare with.
    every_line: bool = False
    # A parser that raises is dropped and named in `Dispatcher.broken`. Tests let it raise.
    safety_net: bool = True
    # A test suite starts new processes for each test. Once it has started this many, they are no
    # longer told apart by pid: a line with a pid takes the rank that is announced for it nearby.
    max_started: int = 400
    config_file: str | None = None  # from which some of the parsers come
    learns_prefixes: bool = True

    def for_streams(self) -> "Setup":
        streamed = tuple(each for each in self.formats if each.streamed)
        return self._replace(formats=streamed, learns_prefixes=False)

    def runners_rules(self, text: str) -> list[Rule]:
        """Those that this text would wake, of the runners whose signs it holds."""
        line, streamed = f"{text}\n", (each for each in self.formats if each.streamed)
        runners = (each.parser for each in streamed if any(sign in line for sign in each.signs))
        rules = (rule for runner in runners for rule in runner.rules if not rule.raw)
        return [rule for rule in rules if any(marker in line for marker in rule.markers)]

    def rules_reading(self, text: str) -> list[Rule]:
        """Those of `runners_rules` that match."""
        return [rule for rule in self.runners_rules(text) if _matches(rule, text)]

    def claimed_words(self) -> tuple[str, ...]:
        return _claimed_words(self.formats)  # type: ignore[arg-type]  # classes do hash

    def __deepcopy__(self, memo: object) -> "Setup":
        return self


@cache
def _imported(source: str) -> type[Hooks]:
    module, _, name = source.partition(":")
    parser: type[Hooks] = getattr(import_module(f"logtui.parsers.{module}"), name)
    return parser


def _matches(rule: Rule, text: str) -> bool:
    find = rule.pattern.search if rule.anywhere else rule.pattern.match
    return find(text, 0, MAX_MATCHED) is not None


@cache
def _claimed_words(formats: tuple[Format, ...]) -> tuple[str, ...]:
    """What the parsers look for before any has woken. A learned prefix covers none of it."""
    words = [sign for each in formats for sign in each.signs]
    rules = (rule for each in formats if not each.signs for rule in each.parser.rules)
    words += (marker for rule in rules for marker in rule.markers)
    return tuple(
        {word.lstrip(" :],") for word in words if sum(map(str.isalpha, word)) > 3 or "##" in word}
    )
