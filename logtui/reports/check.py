"""`--check`: the exit status that a gate goes by."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from logtui.model.status import Verdict
from logtui.model.tree import ROOT
from logtui.parsers.text.progress import Progress
from logtui.query.cluster.facts import MAX_TESTS, facts_of
from logtui.query.cluster.metrics import LOSS, Series, metrics_of
from logtui.query.cluster.survey import Survey
from logtui.query.ending import why_unknown
from logtui.query.query import Query

PASSED, FAILED, UNKNOWN = 0, 1, 3


class Check(NamedTuple):
    status: int
    why: str = ""  # where the report's own failures do not say


def check(query: Query) -> Check:
    if query.verdict is Verdict.FAILED:
        return Check(FAILED)
    if diverged := _lasting_nan(query):
        return Check(FAILED, diverged)
    if query.verdict is Verdict.INCOMPLETE:
        what = "some input was lost" if query.log.partial else "something that began never ends"
        return Check(FAILED, f"the log is incomplete: {what}")
    if query.verdict is Verdict.UNKNOWN:
        return Check(UNKNOWN, why_unknown(query.tree)[0])
    return Check(PASSED)


def _lasting_nan(query: Query) -> str:
    """In words, if the training loss is not finite from some step to the end."""
    for loss in _metrics(query):
        if loss.name == LOSS and (lost := loss.lost_steps()):
            value = "NaN" if math.isnan(loss.by_step()[-1]) else "infinite"
            when, where = lost[0].when, query.where(lost[0].line)
            return f"the loss is {value} from {f'{when} ({where})' if when else where} to the end"
    return ""


def _metrics(query: Query) -> Sequence[Series]:
    """Each job's, also in a run or among many tests, where the facts have none."""
    tree = query.tree
    if not query.is_run and sum(tree.counts(ROOT)) <= MAX_TESTS:
        return facts_of(query.log).metrics
    survey = Survey(tree.lines).catch_up()
    survey.seek_the_rare({})
    by_job: defaultdict[tuple[int, ...], dict[int, list[Progress]]] = defaultdict(dict)
    for line, draws in survey.progress.items():
        job = query.job_of(tree.owner(line))
        by_job[tuple(job.groups) if job else ()][line] = draws
    return [m for each in by_job.values() for m in metrics_of(tree, each, in_one_file=False)]
