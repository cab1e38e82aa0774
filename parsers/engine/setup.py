"""Which parsers read a log, and how."""

from functools import cache
from typing import NamedTuple

from logtui.parsers.engine.hooks import MAX_MATCHED, Hooks, Rule


class Setup(NamedTuple):
    parsers: tuple[type[Hooks], ...]
    # Try every rule on every line, and skim nothing: the slow, plain way that tests compare with.
    every_line: bool = False
    # A parser that raises is dropped and named in `Dispatcher.broken`. Tests let it raise.
    safety_net: bool = True
    streamed: tuple[type[Hooks], ...] = ()  # those of the parsers that each stream has for itself
    # A test suite starts new processes for each test. Once it has started this many, they are no
    # longer told apart by pid: a line with a pid takes the rank that is announced for it nearby.
    max_started: int = 400
    config_file: str | None = None  # from which some of the parsers come
    learns_prefixes: bool = True

    def for_streams(self) -> "Setup":
        return self._replace(parsers=self.streamed, learns_prefixes=False)

    def runners_rules(self, text: str) -> list[Rule]:
        """Those that this text would wake, of the runners whose signs it holds."""
        line = f"{text}\n"
        runners = (each for each in self.streamed if any(sign in line for sign in each.signs))
        rules = (rule for runner in runners for rule in runner.rules if not rule.raw)
        return [rule for rule in rules if any(marker in line for marker in rule.markers)]

    def rules_reading(self, text: str) -> list[Rule]:
        """Those of `runners_rules` that match."""
        return [rule for rule in self.runners_rules(text) if _matches(rule, text)]

    def claimed_words(self) -> tuple[str, ...]:
        return _claimed_words(self.parsers)  # type: ignore[arg-type]  # classes do hash

    def __deepcopy__(self, memo: object) -> "Setup":
        return self


def _matches(rule: Rule, text: str) -> bool:
    find = rule.pattern.search if rule.anywhere else rule.pattern.match
    return find(text, 0, MAX_MATCHED) is not None


@cache
def _claimed_words(parsers: tuple[type[Hooks], ...]) -> tuple[str, ...]:
    """What the parsers look for before any has woken. A learned prefix covers none of it."""
    words = [sign for parser in parsers for sign in parser.signs]
    words += (m for p in parsers if not p.signs for rule in p.rules for m in rule.markers)
    return tuple(
        {word.lstrip(" :],") for word in words if sum(map(str.isalpha, word)) > 3 or "##" in word}
    )
