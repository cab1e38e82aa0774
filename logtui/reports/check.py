"""`--check`: the exit status that a gate goes by."""

from typing import NamedTuple

import numpy as np

from logtui.model.status import Verdict
from logtui.query.cluster.facts import losses
from logtui.query.query import Query

PASSED, FAILED, UNKNOWN = 0, 1, 3


class Check(NamedTuple):
    status: int
    why: str = ""  # where the report's own failures do not say


def check(query: Query) -> Check:
    if query.verdict is Verdict.FAILED:
        return Check(FAILED)
    if diverged := lasting_nan(query):
        return Check(FAILED, diverged)
    if query.verdict is Verdict.INCOMPLETE:
        what = "some input was lost" if query.log.partial else "something that began never ends"
        return Check(FAILED, f"the log is incomplete: {what}")
    if query.verdict is Verdict.UNKNOWN:
        return Check(UNKNOWN, why_unknown(query)[0])
    return Check(PASSED)


def why_unknown(query: Query) -> list[str]:
    doubts = [why for group, why in query.tree.doubts.items() if query.tree.in_doubt(group)]
    return doubts or ["nothing says whether the job passed or failed"]


def lasting_nan(query: Query) -> str:
    """In words, if the training loss is not finite from some step to the end."""
    for loss in losses(query):
        if not np.isfinite((steps := loss.by_step())[-1]):
            first = np.flatnonzero(np.isfinite(steps)).max(initial=-1) + 1
            reading = loss.readings[loss.starts[first]]
            value = "NaN" if np.isnan(steps[-1]) else "infinite"
            since = f"{reading.when} ({query.where(reading.line)})" if reading.when else ""
            return f"the loss is {value} from {since or query.where(reading.line)} to the end"
    return ""
