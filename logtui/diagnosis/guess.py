"""The likeliest reasons among the lines of a failed command that no parser understood."""

from collections.abc import Mapping

from logtui.diagnosis import evidence
from logtui.diagnosis.claims import GIVING_UP, PLAIN_ERROR, TALLY
from logtui.diagnosis.output import output_of
from logtui.diagnosis.places import Places
from logtui.diagnosis.quoted import unquoted
from logtui.diagnosis.suspects import LEFT_BEHIND, POINTS, Suspect, suspects_in
from logtui.diagnosis.vagueness import says_why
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
# And how far under any other error that does not say why.
TELLING_LINES = 3
# The last output begins this far up, where it is a sentence whose lines have this many words.
SENTENCE_LINES, SENTENCE_WORDS = 3, 8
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
        first = _more_telling(suspects, _first_of_run(suspects, best))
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
    above = ""
    for line, text in unquoted(output_of(tree, places, group, stop)):
        reading = evidence.read(text)
        if reading and reading.claim in (GIVING_UP, TALLY):
            if said and line >= stop - 2 * RUN_GAP:
                break
        elif evidence.is_output(text) and not (said and evidence.is_aside(text)):
            goes_on = said and line - said[0][0] <= SENTENCE_LINES and _goes_on(above, text)
            said = said if goes_on else [(line, text.strip())]
        above = text
    why = "No reason was found: this is only the last output before the failure."
    return [
        FailureLine(
            line, text, UNSTATED, weight=weights.WEAKEST_GUESS, group=tree.owner(line), evidence=why
        )
        for line, text in said
    ]


def _goes_on(above: str, text: str) -> bool:
    """Whether a line is the rest of a long sentence, or is under a heading."""
    unfinished = above.count(" ") >= SENTENCE_WORDS and not above.endswith((".", "!"))
    return above.endswith(":") or (unfinished and not text[0].isupper())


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
        if first.place - suspect.place > RUN_GAP:
            break
        leads = suspect.claim is best.claim or suspect.said >= LEAD_POINTS
        leads &= best.doubted or not suspect.doubted
        # A script goes on from one tool's error. The same tool may go on to its next one.
        leads &= LEFT_BEHIND not in suspect.signs or _opening(suspect) == _opening(best)
        if leads and suspect.line < first.line and suspect.said >= best.said - RUN_POINTS:
            first = suspect
    return first


def _opening(suspect: Suspect) -> list[str]:
    return evidence.unnumbered(suspect.text).split()[:1]


def _more_telling(suspects: list[Suspect], first: Suspect) -> Suspect:
    """An error that does not say why often heads one that does."""
    if first.claim.points > PLAIN_ERROR or says_why(first.text):
        return first
    under = (s for s in suspects if 0 < s.place - first.place <= TELLING_LINES)
    return next((s for s in under if "says why" in s.signs and s.said >= first.said), first)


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
