"""What the user asked to see, and reading that from flags and typed text."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from logtui.loading.log import Log
from logtui.model.speakers import BACKENDS, NO_RANK
from logtui.model.status import BAD, Status
from logtui.model.tree import ROOT
from logtui.parsers.text.prefixes import MAX_RANK
from logtui.query import wording
from logtui.query.filtering import conditions
from logtui.query.filtering.conditions import NEW_LINES, Condition, OnHosts
from logtui.query.filtering.pattern import Pattern
from logtui.query.filtering.typed_time import Since, Until
from logtui.query.filtering.unique_lines import Unique
from logtui.sources.errors import InputError

NO_RANK_WORD = "none"
# Each flag's reader. It raises ValueError, with a line for the user.
_CONDITIONS: dict[str, Callable[[str], Condition]] = {
    "job": lambda text: conditions.OfJobs(Pattern(text)),
    "range": conditions.InRange,
    "host": OnHosts,
    "since": Since,
    "until": Until,
    "grep": lambda text: conditions.Matching(Pattern(text)),
    "hide": lambda text: conditions.NotMatching(Pattern(text)),
}


class Filter(NamedTuple):
    """The parts combine with AND; an empty one lets everything through."""

    statuses: frozenset[Status] = frozenset()
    ranks: frozenset[int | str] = frozenset()  # ranks, NO_RANK, and "host:pid" names
    backends: frozenset[str] = frozenset()
    stack: tuple[Condition, ...] = ()  # every other kind, in the order in which they were added
    only_new: bool = False  # lines whose shape is not in the other log
    unique: bool = False  # lines whose shape only the chosen ranks or hosts printed
    context: int = 0  # lines shown on each side of one that was found

    @property
    def conditions(self) -> tuple[Condition, ...]:
        unique = [Unique(self.ranks, self.hosts)] if self.unique and self.picks_speakers else []
        return (*self.stack, *unique, *([NEW_LINES] if self.only_new else []))

    @property
    def hosts(self) -> tuple[OnHosts, ...]:
        return tuple(each for each in self.stack if isinstance(each, OnHosts))

    @property
    def picks_speakers(self) -> bool:
        return bool(self.ranks or self.hosts)

    @property
    def active(self) -> bool:
        return bool(self.statuses or self.ranks or self.backends or self.conditions)

    @property
    def picks_lines(self) -> bool:
        """Whether it chooses among a test's lines, and not only among tests."""
        return bool(self.ranks) or any(each.picks_lines for each in self.conditions)

    @property
    def finds(self) -> bool:
        return any(each.finds for each in self.conditions)

    @property
    def narrowing(self) -> "Filter":
        """The part that asks for something, without that which only hides noise."""
        return self.without(*(each for each in self.stack if each.hides))._replace(context=0)

    def plus(self, condition: Condition) -> "Filter":
        return self._replace(stack=(*self.stack, condition))

    def without(self, *conditions: Condition) -> "Filter":
        return self._replace(stack=tuple(each for each in self.stack if each not in conditions))

    def parts(self) -> list[tuple[str, "Filter"]]:
        """Each part in words, and the filter that is left without it."""
        statuses = self.statuses - (BAD - {Status.FAILED} if self.statuses >= BAD else set())
        labels = ",".join(s.label for s in wording.STATUS_ORDER if s in statuses)
        ranks = f"rank {_describe_ranks(self.ranks)}" if self.ranks else ""
        context = f"±{self.context:,}" if self.context and self.finds else ""
        parts = [
            (labels, self._replace(statuses=frozenset())),
            (ranks, self._replace(ranks=frozenset())),
            (",".join(sorted(self.backends)), self._replace(backends=frozenset())),
            *((each.describe(), self.without(each)) for each in self.stack),
            (NEW_LINES.describe() if self.only_new else "", self._replace(only_new=False)),
            ("unique" if self.unique and self.picks_speakers else "", self._replace(unique=False)),
            (context, self._replace(context=0)),
        ]
        return [(text, rest) for text, rest in parts if text]

    def describe(self) -> str:
        return " · ".join(text for text, _ in self.parts())

    def why_empty(self, log: Log, backends: list[str]) -> str:
        """Why it leaves nothing of a log with these backends, and what that has instead."""
        speakers, counts = log.tree.speakers, log.tree.counts(ROOT)
        if self.backends and with_rccl(self.backends).isdisjoint(backends):
            asked, has = " or ".join(sorted(self.backends)), ", ".join(backends)
            return f"no {asked} run in this log; it has {has or 'no backend'}"
        if self.ranks and self.ranks.isdisjoint([*speakers.ranks(), *speakers.processes, NO_RANK]):
            has = wording.ranks(speakers.ranks()) if speakers.ranks() else "no ranks"
            return f"no rank {_describe_ranks(self.ranks)} in this log; it has {has}"
        if lacking := next(filter(None, (each.why_empty(log) for each in self.stack)), ""):
            return lacking
        if self.statuses:
            asked = Filter(self.statuses).describe().replace(",", " or ")
            if not any(counts[status] for status in self.statuses):
                has = ", ".join(text for _, text in wording.tally(counts))
                return f"no {asked} test in this log; it has {has or 'no tests'}"
            if self.narrowing == Filter(self.statuses):
                return f"the {asked} tests of this log are only counted, and have no lines"
        return f"no line passes the filter: {self.describe()}"


def with_rccl(backends: frozenset[str]) -> frozenset[str]:
    """RCCL is NCCL for AMD's GPUs."""
    return backends | {"rccl"} if "nccl" in backends else backends


def _describe_ranks(picked: frozenset[int | str]) -> str:
    numbers = wording.ranges(r for r in picked if isinstance(r, int) and r != NO_RANK)
    processes = sorted(r for r in picked if isinstance(r, str))
    return wording.joined(",", numbers, *processes, NO_RANK_WORD if NO_RANK in picked else "")


def read_filter(flags: Mapping[str, Any]) -> Filter:
    """A flag's value is None, a text, or a list of texts if it may be repeated."""
    stack = [each for flag, read in _CONDITIONS.items() for each in _read(flags, flag, read)]
    wanted = Filter(
        statuses=frozenset(*_read(flags, "status", parse_statuses)),
        ranks=frozenset(*_read(flags, "rank", parse_ranks)),
        backends=frozenset(*_read(flags, "backend", parse_backends)),
        stack=tuple(stack),
        unique=flags["unique"],
        context=flags["context"],
    )
    if wanted.unique and not wanted.picks_speakers:
        raise InputError("--unique goes with --rank or --host")
    return wanted


def _read(flags: Mapping[str, Any], flag: str, read: Callable[[str], Any]) -> list[Any]:
    given = flags[flag]
    try:
        return [read(text) for text in ([given] if isinstance(given, str) else given or ())]
    except ValueError as error:
        raise InputError(f"--{flag}: {error}") from None


def parse_statuses(text: str) -> frozenset[Status]:
    by_label = {status.label: status for status in wording.STATUS_ORDER}
    statuses = frozenset(by_label[word] for word in _words(text, "status", tuple(by_label)))
    return statuses | BAD if Status.FAILED in statuses else statuses


def parse_backends(text: str) -> frozenset[str]:
    return frozenset(_words(text, "backend", BACKENDS))


def parse_ranks(text: str) -> frozenset[int | str]:
    picked: set[int | str] = set()
    for word in re.split(r"[,\s]+", text.strip(", ")):
        if numbers := re.fullmatch(r"([0-9]{1,12})(?:-([0-9]{1,12}))?", word):
            low, high = int(numbers[1]), int(numbers[2] or numbers[1])
            if high > MAX_RANK:
                raise ValueError(f"ranks go up to {MAX_RANK:,}, not to {high:,}")
            if low > high:
                raise ValueError(f"the range {word} runs backwards")
            picked.update(range(low, high + 1))
        elif word.lower() == NO_RANK_WORD:
            picked.add(NO_RANK)
        elif re.fullmatch(r"\S*:[0-9]+", word):
            picked.add(word)
        else:
            raise ValueError(f"{word!r} is not a rank, a range such as 0-3, HOST:PID or none")
    return frozenset(picked)


def _words(text: str, what: str, known: tuple[str, ...]) -> list[str]:
    words = [word.strip().lower() for word in text.split(",")]
    for word in words:
        if word not in known:
            raise ValueError(f"no {what} is called {word!r}; choose from {', '.join(known)}")
    return words
