"""How numbers, times and ranks are put into words, on the screen and in reports alike."""

from collections.abc import Iterable, Sequence

from logtui.model.status import Status

# Worst first.
STATUS_ORDER = (
    Status.FAILED,
    Status.ERROR,
    Status.CRASHED,
    Status.FLAKY,
    Status.UNFINISHED,
    Status.PASSED,
    Status.SKIPPED,
    Status.XFAILED,
    Status.XPASSED,
)
MAX_RANGES = 8
_MAX_HOSTS_NAMED = 2


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(separator: str, *texts: str) -> str:
    """Without the empty ones."""
    return separator.join(filter(None, texts))


def listed(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def span(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f}ms"
    if seconds < 59.95:
        return f"{seconds:.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"


def ago(seconds: float) -> str:
    minutes, hours = int(seconds // 60), int(seconds // 3600)
    return f"{hours // 24}d ago" if hours >= 48 else f"{hours}h ago" if hours else f"{minutes}m ago"


def exact_span(seconds: float) -> str:
    """To the second however long, for lists in which times are compared."""
    minutes, rest = divmod(round(seconds), 60)
    return span(seconds) if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m {rest:02}s"


def tally(counts: Sequence[int]) -> list[tuple[Status, str]]:
    return [(status, _counted(counts[status], status)) for status in STATUS_ORDER if counts[status]]


def _counted(count: int, status: Status) -> str:
    return plural(count, "error") if status is Status.ERROR else f"{count:,} {status.label}"


def ranges(numbers: Iterable[int], most: int | None = MAX_RANGES) -> str:
    """0, 1, 2, 3, 7 as "0-3,7"."""
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    text = ",".join(f"{low}-{high}" if high > low else str(low) for low, high in runs[:most])
    return text + ",…" if most and len(runs) > most else text


def ranks(numbers: Iterable[int], most: int = MAX_RANGES) -> str:
    distinct = set(numbers)
    return f"{'rank' if len(distinct) == 1 else 'ranks'} {ranges(distinct, most)}"


def hosts(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= _MAX_HOSTS_NAMED else plural(len(names), "host")


def shorten_start(text: str, width: int) -> str:
    return text if len(text) <= width else "…" + text[len(text) - width + 1 :]


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: max(width - 1, 0)] + "…"
