"""The likeliest reasons among the lines of a failed command that no parser understood."""

from collections.abc import Mapping

from logtui.diagnosis import evidence
from logtui.diagnosis.claims import GIVING_UP, TALLY
from logtui.diagnosis.output import output_of
from logtui.diagnosis.places import Places
from logtui.diagnosis.quoted import unquoted
from logtui.diagnosis.suspects import POINTS, Suspect, suspects_in
from logtui.model import kinds, weights
from logtui.model.failure import FailureLine
from logtui.model.tree import Tree

MAX_GUESSES = 3
UNSTATED = "unstated"

# Errors come in runs, of which the first is the cause. These say what belongs to a run.
RUN_GAP, RUN_POINTS = 30, 2.5
LEAD_POINTS = 5.0  # the least with which a line of another sort can begin a run
# How far under a failed test's name its reason is looked for.
REASON_LINES = 8
# Below this, a line is no better a guess than the command's last output.
MIN_POINTS = 1.0
# Another guess is listed if it scores this near the best.
RIVAL_POINTS = 1.5


def guess(tree: Tree, places: Places, group: int, stop: int) -> list[FailureLine]:
    """Guesses, best first, at why a group failed before line `stop`."""
    output = unquoted(output_of(tree, places, group, stop))
    guesses: list[FailureLine] = []
    for suspect in likeliest(suspects_in(tree, output, stop), output, POINTS):
        weight = min([weights.of_guess(suspect.points), *(f.weight - 1 for f in guesses)])
        guesses.append(_failure(tree, suspect, weight, stop))
    return guesses


def likeliest(
    suspects: list[Suspect], output: list[tuple[int, str]], points: Mapping[str, float]
) -> list[Suspect]:
    """One line of each of the best runs, with the points of its run's best line."""
    suspects = [suspect.weighed(points) for suspect in suspects]
    chosen: list[Suspect] = []
    floor = max([MIN_POINTS, *(suspect.points - RIVAL_POINTS for suspect in suspects)])
    while suspects and len(chosen) < MAX_GUESSES:
        best = max(suspects, key=lambda suspect: suspect.points)
        if best.points < floor:
            break
        first = _first_of_run(suspects, best)
        chosen.append(_reason_under(first, output)._replace(points=best.points))
        suspects = [
            suspect
            for suspect in suspects
            if not first.line - RUN_GAP <= suspect.line <= best.line + RUN_GAP
            and evidence.unnumbered(suspect.text) != evidence.unnumbered(first.text)
        ]
    return chosen


def last_output(tree: Tree, places: Places, group: int, stop: int) -> list[FailureLine]:
    """Where nothing reads like a reason, the place to look is the last thing the command said."""
    said: list[tuple[int, str]] = []
    for line, text in unquoted(output_of(tree, places, group, stop)):
        reading = evidence.read(text)
        if reading and reading.claim in (GIVING_UP, TALLY):
            if said and line >= stop - 2 * RUN_GAP:
                break
        elif evidence.is_output(text):
            said = [(line, text.strip())]
    why = "No reason was found: this is only the last output before the failure."
    return [
        FailureLine(
            line, text, UNSTATED, weight=weights.WEAKEST_GUESS, group=tree.owner(line), evidence=why
        )
        for line, text in said
    ]


def _first_of_run(suspects: list[Suspect], best: Suspect) -> Suspect:
    earlier = suspects[: suspects.index(best)]
    if best.claim.kind == kinds.TEST_FAILURE:
        # The failed tests of one command are one run, however much passes between them. One with
        # fewer details than the best is only a row in a list.
        best = next((s for s in earlier if s.claim is best.claim and s.said >= best.said), best)
        if best.said > best.claim.points:
            return best
    first = best
    for suspect in reversed(earlier):
        if first.line - suspect.line > RUN_GAP:
            break
        leads = suspect.claim is best.claim or suspect.said >= LEAD_POINTS
        if leads and suspect.line < first.line and suspect.said >= best.said - RUN_POINTS:
            first = suspect
    return first


def _reason_under(suspect: Suspect, output: list[tuple[int, str]]) -> Suspect:
    """A failed test's name is only a heading: the reason is often a few lines further on."""
    if suspect.claim.kind != kinds.TEST_FAILURE or evidence.is_reason(suspect.text):
        return suspect
    start = output.index((suspect.line, suspect.text)) + 1
    for line, text in output[start : start + REASON_LINES]:
        if evidence.ends_a_test(text):
            break
        if evidence.is_reason(text):
            says = f"follows the failed test “{suspect.text.strip()[:80]}”"
            return suspect._replace(line=line, text=text, claim=suspect.claim._replace(says=says))
    return suspect


def _failure(tree: Tree, suspect: Suspect, weight: int, stop: int) -> FailureLine:
    line, claim = suspect.line, suspect.claim
    distance = stop - line
    where = "at the end" if distance <= 3 else f"{distance:,} lines before the end"
    red = ", in red" * ("is red" in suspect.signs)
    why = f"A guess: this line {claim.says}{red}, {where} of what failed."
    text = evidence.unrelayed(suspect.text).strip()
    return FailureLine(line, text, claim.kind, weight=weight, group=tree.owner(line), evidence=why)
