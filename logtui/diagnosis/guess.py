"""The likeliest reasons among the lines of a failed command that no parser understood."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from logtui.diagnosis import evidence
from logtui.diagnosis.evidence import GIVING_UP, MAX_READ, TALLY, Claim
from logtui.diagnosis.output import output_of
from logtui.diagnosis.places import Places
from logtui.diagnosis.recovered.commands import Sequel, Survival
from logtui.model import kinds, weights
from logtui.model.failure import FailureLine
from logtui.model.tree import Tree
from logtui.parsers.text.envelope import coloured
from logtui.parsers.text.layers import RED
from logtui.parsers.text.patterns import lazy

MAX_GUESSES = 3
UNSTATED = "unstated"

RED_POINTS = 1.0
# Added when one of the next few lines backs it up with a stack frame, a caret or an expectation.
DETAIL_POINTS, DETAIL_LINES = 1.5, 4
WEAK_POINTS = 4.0  # warnings and bare places have details too, and gain nothing by them
# Taken off for each tenfold distance, in lines, from the end of the command.
DISTANCE_POINTS = 1.0
# Taken off after a tool has given up: what follows is clean-up.
AFTERMATH_POINTS = 1.5
# Taken off an error that the command lived through.
SURVIVAL_POINTS = {Survival.UNSEEN: 0.0, Survival.WENT_ON: 3.0, Survival.RECOVERED: 4.5}
# Taken off a message that is printed again and again: the command lived through it.
ROUTINE_POINTS, ROUTINE_COUNT = 1.5, 5
# Errors come in runs, of which the first is the cause. These say what belongs to a run.
RUN_GAP, RUN_POINTS = 30, 2.5
LEAD_POINTS = 5.0  # the least with which a line of another sort can begin a run
# How far under a failed test's name its reason is looked for.
REASON_LINES = 8
# Below this, a line is no better a guess than the command's last output.
MIN_POINTS = 2.0
# Another guess is listed if it scores this near the best.
RIVAL_POINTS = 1.5

_RED = lazy(RED)
_NUMBERS = lazy(r"\d+")


class Suspect(NamedTuple):
    points: float
    said: float  # its points, wherever it stands
    line: int
    text: str
    claim: Claim
    red: bool


def guess(tree: Tree, places: Places, group: int, stop: int) -> list[FailureLine]:
    """Guesses, best first, at why a group failed before line `stop`."""
    output = list(_without_skips(output_of(tree, places, group, stop)))
    suspects = _score(tree, output, Sequel(tree, output, stop))
    guesses: list[FailureLine] = []
    floor = max([MIN_POINTS, *(suspect.points - RIVAL_POINTS for suspect in suspects)])
    while suspects and len(guesses) < MAX_GUESSES:
        best = max(suspects, key=lambda suspect: suspect.points)
        if best.points < floor:
            break
        first = _first_of_run(suspects, best)
        weight = min(
            round(weights.WEAKEST_GUESS + 3 * best.points), weights.BEST_GUESS - len(guesses)
        )
        weight = min([weight, *(earlier.weight - 1 for earlier in guesses)])
        guesses.append(_failure(tree, _reason_under(first, output), weight, stop))
        suspects = [
            suspect
            for suspect in suspects
            if not first.line - RUN_GAP <= suspect.line <= best.line + RUN_GAP
            and _NUMBERS.sub("", suspect.text) != _NUMBERS.sub("", first.text)
        ]
    return guesses


def last_output(tree: Tree, places: Places, group: int, stop: int) -> list[FailureLine]:
    """Where nothing reads like a reason, the place to look is the last thing the command said."""
    said: list[tuple[int, str]] = []
    for line, text in output_of(tree, places, group, stop):
        reading = evidence.read(text)
        if reading and reading.claim in (GIVING_UP, TALLY):
            if said and line >= stop - 2 * RUN_GAP:
                break
        elif evidence.is_output(text):
            said = [(line, text.strip())]
    why = "The log states no cause: this is only the last output before the failure."
    return [
        FailureLine(
            line, text, UNSTATED, weight=weights.WEAKEST_GUESS, group=tree.owner(line), evidence=why
        )
        for line, text in said
    ]


def _without_skips(output: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    skipping = False
    for line, text in output:
        skipping = evidence.lists_skips(text, so_far=skipping)
        if text.strip() and not skipping:
            yield line, text


def _score(tree: Tree, output: list[tuple[int, str]], sequel: Sequel) -> list[Suspect]:
    readings = [
        (index, line, text, reading)
        for index, (line, text) in enumerate(output)
        if (reading := evidence.read(text))
    ]
    repeats = Counter(_NUMBERS.sub("", text) for _, _, text, _ in readings)
    gave_up = max((line for _, line, _, r in readings if r.claim is GIVING_UP), default=math.inf)
    suspects = []
    for index, line, text, (said, claim) in readings:
        if claim is GIVING_UP or claim is TALLY:
            continue
        following = output[index + 1 : index + 1 + DETAIL_LINES]
        if said > WEAK_POINTS and any(evidence.is_detail(after, claim) for _, after in following):
            said += DETAIL_POINTS
        said -= SURVIVAL_POINTS[sequel.survival(index, claim.kind)]
        red = bool(_RED.search(coloured(tree.lines.raw(line)[: 8 * MAX_READ])))
        points = said + RED_POINTS * red - DISTANCE_POINTS * math.log10(len(output) - index)
        points -= AFTERMATH_POINTS * (line > gave_up)
        points -= ROUTINE_POINTS * (repeats[_NUMBERS.sub("", text)] >= ROUTINE_COUNT)
        suspects.append(Suspect(points, said, line, text, claim, red))
    return suspects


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
    why = f"A guess: this line {claim.says}{', in red' * suspect.red}, {where} of what failed."
    text = evidence.unrelayed(suspect.text).strip()
    return FailureLine(line, text, claim.kind, weight=weight, group=tree.owner(line), evidence=why)
