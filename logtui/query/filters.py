"""What the user asked to see, and reading that from typed text."""

import re
from typing import NamedTuple

from logtui.model.speakers import BACKENDS, NO_RANK
from logtui.model.status import BAD, Status
from logtui.parsers.text.prefixes import MAX_RANK
from logtui.query import wording
from logtui.query.pattern import Pattern

NO_RANK_WORD = "none"


class Filter(NamedTuple):
    """The parts combine with AND; an empty one lets everything through."""

    statuses: frozenset[Status] = frozenset()
    ranks: frozenset[int | str] = frozenset()  # ranks, NO_RANK, and "host:pid" names
    backends: frozenset[str] = frozenset()
    grep: Pattern | None = None
    only_new: bool = False  # lines whose shape is not in the other log

    @property
    def active(self) -> bool:
        return any(self)

    @property
    def picks_lines(self) -> bool:
        """Whether it chooses among a test's lines, and not only among tests."""
        return bool(self.ranks or self.grep or self.only_new)

    def describe(self) -> str:
        statuses = self.statuses - (BAD - {Status.FAILED} if self.statuses >= BAD else set())
        parts = [
            ",".join(s.label for s in wording.STATUS_ORDER if s in statuses),
            f"rank {describe_ranks(self.ranks)}" if self.ranks else "",
            ",".join(sorted(self.backends)),
            f"/{self.grep.text}/" if self.grep else "",
            "new lines" if self.only_new else "",
        ]
        return " · ".join(filter(None, parts))


def describe_ranks(picked: frozenset[int | str], most: int | None = wording.MAX_RANGES) -> str:
    numbers = wording.ranges((r for r in picked if isinstance(r, int) and r != NO_RANK), most)
    processes = sorted(r for r in picked if isinstance(r, str))
    return ",".join(filter(None, [numbers, *processes, NO_RANK_WORD * (NO_RANK in picked)]))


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
