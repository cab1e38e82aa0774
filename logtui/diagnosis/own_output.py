"""A failed test or test file that no parser could explain: its own lines may hold the reason."""

from logtui.diagnosis.guess import guess
from logtui.diagnosis.places import Places
from logtui.diagnosis.vagueness import is_vague
from logtui.model import weights
from logtui.model.failure import FailureLine, Role
from logtui.model.slicing import paced
from logtui.model.status import BAD, Kind
from logtui.model.tree import ROOT, Tree

# Each costs a read of its lines, again after every append to a live log.
MAX_GUESSED = 30


def with_own_reasons(tree: Tree, places: Places, failures: list[FailureLine]) -> list[FailureLine]:
    """A failed file with nothing failed inside it becomes a failure of its own."""
    causes = {f.group or ROOT for f in failures if f.role is not Role.WRAPPER}
    explained = {around for group in paced(causes) for around in tree.path(group)}
    result, guessed = [], 0
    for failure in paced(failures):
        group = failure.group or ROOT
        kind = tree.kind(group)
        alone = kind is Kind.FILE and group not in explained and tree.status(group) in BAD
        if alone:
            explained.add(group)
            failure = failure._replace(role=Role.CAUSE, weight=weights.FAILED_FILE)
        unexplained = alone or (kind is Kind.TEST and _is_only_a_result(failure))
        if unexplained and guessed < MAX_GUESSED:
            guessed += 1
            failure = _from_its_lines(tree, places, failure, group)
        result.append(failure)
    return result


def _is_only_a_result(failure: FailureLine) -> bool:
    hinted = failure.weight == weights.HINT and failure.message.endswith(": Failed")
    return hinted or failure.weight == weights.NO_REASON


def _from_its_lines(tree: Tree, places: Places, failure: FailureLine, group: int) -> FailureLine:
    for found in guess(tree, places, group, tree.span(group)[1]):
        repeats_result = found.line == failure.line or is_vague(found.message)
        if found.weight >= weights.PLAUSIBLE and not repeats_result:
            return failure._replace(
                line=found.line, message=found.message, kind=found.kind, evidence=found.evidence
            )
    return failure
