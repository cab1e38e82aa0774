"""A restarted job's attempts in words, and where its restarts lie on a plot."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from logtui.model.outcome import AttemptResult
from logtui.model.status import Verdict
from logtui.query import wording
from logtui.query.cluster.metrics import Point
from logtui.query.query import Query

MARK = "↻"


def in_words(query: Query) -> str:
    """`3 restarts, 2 on gpu-005`: the host that was most often the only one at fault."""
    found, several = query.attempts, len(query.tree.speakers.ranks_by_host()) > 1
    failures = (attempt.failure for attempt in found[:-1] if attempt.failure)
    hosts = Counter(failure.hosts[0] for failure in failures if len(failure.hosts) == 1)
    worst = [f"{count:,} on {host}" for host, count in hosts.most_common(1) if several or count > 1]
    return ", ".join([wording.plural(len(found) - 1, "restart"), *worst])


def course(attempt: AttemptResult) -> str:
    """`failed at step 410 on rank 5, gpu-005`."""
    ranks, hosts = (attempt.failure.ranks, attempt.failure.hosts) if attempt.failure else ((), ())
    words = attempt.verdict.value
    if attempt.step is not None:
        ending = "reached" if attempt.verdict is Verdict.UNKNOWN else f"{words} at"
        words = f"{ending} step {attempt.step:,}"
    if who := [wording.ranks(ranks), *hosts[:1]] if ranks else hosts[:1]:
        words += f" on {', '.join(who)}"
    return words


def marked(found: Sequence[AttemptResult], points: Sequence[Point]) -> set[int]:
    """For each restart, the index of the first point that was printed after it."""
    latest: list[int] = []  # several ranks' points are in the order of their steps, not of lines
    for point in points:
        latest.append(max([point.first.line, *latest[-1:]]))
    ends = (
        each.lines.stop - 1 if each.step_line is None else each.step_line for each in found[:-1]
    )
    return {bisect_right(latest, end) for end in ends} - {len(points)}
