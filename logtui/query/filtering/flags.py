"""From the command line's flags to a filter."""

from collections.abc import Callable, Mapping
from typing import Any

from logtui.query.cluster.hosts import OnHosts
from logtui.query.filtering.conditions import Condition, InRange, Matching, NotMatching
from logtui.query.filtering.filters import Filter, parse_backends, parse_ranks, parse_statuses
from logtui.query.filtering.pattern import Pattern
from logtui.query.filtering.typed_time import Since, Until
from logtui.query.runs.jobs import OfJobs
from logtui.sources.errors import InputError

# Each flag's reader. It raises ValueError, with a line for the user.
_CONDITIONS: dict[str, Callable[[str], Condition]] = {
    "job": lambda text: OfJobs(Pattern(text)),
    "range": InRange,
    "host": OnHosts,
    "since": Since,
    "until": Until,
    "grep": lambda text: Matching(Pattern(text)),
    "hide": lambda text: NotMatching(Pattern(text)),
}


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
