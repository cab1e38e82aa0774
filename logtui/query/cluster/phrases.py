"""The facts of a distributed job in words and sparklines, for the screen and reports alike."""

import math
import shlex
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from logtui.model.outcome import AttemptResult
from logtui.model.speakers import Speakers
from logtui.model.status import Verdict
from logtui.parsers.ranks.network import Aspect
from logtui.parsers.text.metric_names import Measure
from logtui.query import wording
from logtui.query.cluster.facts import ClusterFacts
from logtui.query.cluster.metrics import Point, Series
from logtui.query.cluster.network import Variant
from logtui.query.cluster.states import RankGroup

NOT_FINITE, RESTART = "×", "↻"
_BARS = "▁▂▃▄▅▆▇"  # a full block would run into the row above
_MAX_RANGES = 3


def number(value: float) -> str:
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else f"{value}"
    if 1000 <= abs(value) < 1e10 or (value == round(value) and abs(value) < 1000):
        return f"{value:,.0f}"
    return f"{value:#.3g}".removesuffix(".")


def heading(facts: ClusterFacts, backends: Sequence[str]) -> list[str]:
    """`1,024 ranks on 128 hosts`, `nccl 2.27.3`."""
    version = "".join(
        f" {each.value}" for each in facts.network[:1] if each.aspect is Aspect.VERSION
    )
    libraries = [name + version if name in ("nccl", "rccl") else name for name in backends]
    return [facts.size, *libraries] if facts.size else libraries


def sparkline(metric: Series, width: int) -> str:
    """A column shows the median of its steps, unless it has the lowest or the highest of all."""
    low, high = metric.low or 0, metric.high or 0
    # A speed is drawn from zero, or its jitter would look like a big change.
    floor = min(low, 0) if metric.is_speed else low
    bars = []
    for point in metric.points(width):
        value = high if point.high == high else low if point.low == low else point.value
        level = round(share(value, floor, high) * (len(_BARS) - 1)) if not point.broken else 0
        bars.append(NOT_FINITE if point.broken else _BARS[level])
    is_flat = len(set(bars)) == 1 and NOT_FINITE not in bars  # which would say nothing
    return "" if is_flat else "".join(bars)


def share(value: float, low: float, high: float) -> float:
    """How far from low to high. They are halved, since their difference may be too large."""
    return (value / 2 - low / 2) / (high / 2 - low / 2) if high / 2 > low / 2 else 0.5


def course(metric: Series) -> str:
    """`7.74 → 4.80`, and `→ NaN` if that is how it ends."""
    values = [value for value in (metric.first, metric.last) if value is not None]
    values = values[: 1 if metric.low == metric.high else 2]
    if not math.isfinite(latest := float(metric.values[-1])):
        values.append(latest)
    return " → ".join(map(number, values))


def leading(facts: ClusterFacts, most: int) -> list[Series]:
    """One metric of each measure, and any that has an anomaly."""
    odd = {each.metric for each in facts.anomalies}
    firsts: dict[Measure, Series] = {}
    for metric in sorted(facts.metrics, key=lambda each: each.name not in odd):
        firsts.setdefault(metric.measure, metric)
    known = [m for m in facts.metrics if firsts[m.measure] is m and m.measure is not Measure.OTHER]
    kept = sorted(known, key=lambda each: each.name not in odd)[:most]
    return [metric for metric in known if metric in kept]


def telling(states: Sequence[RankGroup], most: int) -> list[RankGroup]:
    """The largest group, those that are blamed, and then the smallest, which are the odd ones."""
    kept = sorted(states[1:], key=lambda group: (not group.blame, len(group.members)))[: most - 1]
    return [*states[:1], *sorted(kept, key=lambda group: (not group.blame, -len(group.members)))]


def reached(group: RankGroup) -> str:
    step = "" if group.step is None else f"step {group.step:,}"
    reach = wording.joined(", ", step, group.collective)
    return reach or ("no lines" if group.line is None else "")


def who(group: RankGroup) -> str:
    """`gpu-005  ranks 40-47`. Many scattered ranks are not listed."""
    ranks, hosts, processes = group.ranks, group.hosts, group.processes
    names = [wording.hosts(hosts)] if all(each.host for each in group.members) else []
    if ranks and (len(hosts) <= 2 or not names):
        names.append(wording.ranks(ranks, _MAX_RANGES))
    if processes and (len(processes) <= 2 or not names):
        names = [wording.shorten(", ".join(processes[:9]), 60)]
    return "  ".join(names)


def network(found: Sequence[Variant]) -> list[tuple[str, Variant, bool]]:
    """Each part in words, and whether it is one that differs."""
    shown = [each for each in found if not (each.usual and each.aspect is Aspect.CHANNELS)]
    shown.sort(key=lambda each: each.aspect is Aspect.VERSION)
    parts = []
    for each in shown[:1] + sorted(shown[1:], key=lambda each: not each.oddity):
        # The usual one needs its hosts only where it comes first.
        is_placed = each.hosts and (each.usual or each.aspect is Aspect.TRANSPORT)
        text = f"{each.words} on {wording.hosts(each.hosts)}" if is_placed else each.words
        parts.append((text, each, bool(each.oddity)))
    return parts


def exclusion(hosts: Sequence[str]) -> str:
    """Slurm's flag, safe to paste into a shell."""
    return f"--exclude={shlex.quote(','.join(sorted(hosts)))}" if hosts else ""


def restarts(found: Sequence[AttemptResult], speakers: Speakers) -> str:
    """`3 restarts, 2 on gpu-005`: the host that was most often the only one at fault."""
    several = len(speakers.ranks_by_host()) > 1
    failures = (attempt.failure for attempt in found[:-1] if attempt.failure)
    hosts = Counter(failure.hosts[0] for failure in failures if len(failure.hosts) == 1)
    worst = [f"{count:,} on {host}" for host, count in hosts.most_common(1) if several or count > 1]
    return ", ".join([wording.plural(len(found) - 1, "restart"), *worst])


def attempt_course(attempt: AttemptResult) -> str:
    """`failed at step 410 on rank 5, gpu-005`."""
    ranks, hosts = (attempt.failure.ranks, attempt.failure.hosts) if attempt.failure else ((), ())
    words = attempt.verdict.value
    if attempt.step is not None:
        ending = "reached" if attempt.verdict is Verdict.UNKNOWN else f"{words} at"
        words = f"{ending} step {attempt.step:,}"
    if who := [wording.ranks(ranks), *hosts[:1]] if ranks else hosts[:1]:
        words += f" on {', '.join(who)}"
    return words


def after_restarts(found: Sequence[AttemptResult], points: Sequence[Point]) -> set[int]:
    """For each restart, the index of the first point that was printed after it."""
    latest: list[int] = []  # several ranks' points are in the order of their steps, not of lines
    for point in points:
        latest.append(max([point.first.line, *latest[-1:]]))
    ends = (
        each.lines.stop - 1 if each.step_line is None else each.step_line for each in found[:-1]
    )
    return {bisect_right(latest, end) for end in ends} - {len(points)}
