"""The lines of a failed command that may say why, each with the signs for and against it."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from logtui.diagnosis import evidence
from logtui.diagnosis.claims import (
    ADVICE,
    CLAIMS,
    DOUBTS,
    GIVING_UP,
    LAST_WORDS,
    LIKELY_ERROR,
    REMARK,
    TALLY,
    Claim,
)
from logtui.diagnosis.evidence import MAX_READ, Reading
from logtui.diagnosis.recovered.commands import Sequel, Survival
from logtui.diagnosis.vagueness import is_vague, says_why
from logtui.model import kinds
from logtui.model.tree import Tree
from logtui.parsers.text.envelope import coloured
from logtui.parsers.text.layers import RED
from logtui.parsers.text.patterns import lazy

LEFT_BEHIND = "is followed by ordinary output"
# What a line says, and what comes of it. These are the same wherever in the output it stands.
SAID = {
    **{claim.says: claim.points for claim in (*CLAIMS, LAST_WORDS, *DOUBTS)},
    "says why": 1.0,
    "says only that something failed": -0.5,
    "is a table's row": -2.5,
    "is part of a warning": -3.0,
    "has a frame, a caret or an expectation under it": 1.5,
    "is a mark with no test run around it": -3.0,
    "is one that the command went on from": -4.0,
    "comes before a success": -5.5,
}
POINTS = {
    **SAID,
    "is red": 1.0,
    "is among the last lines": 1.0,
    LEFT_BEHIND: -1.5,
    "tenfolds of lines to the end": -0.3,
    "tenfolds of lines to where a tool gives up": -0.7,
    "comes after a build has stopped": -1.5,
    "comes after the last tool gave up": -1.5,
    "is printed again and again": -1.5,
}

DETAIL_LINES, WARNING_LINES = 4, 8
WEAK_POINTS = 4.0  # warnings and bare places have details too, and gain nothing by them
ROUTINE_COUNT = 5
ENDING_LINES, ORDINARY_LINES = 3, 8

_DOUBTING = frozenset(
    {"is a table's row", "is part of a warning", *(d.says for d in DOUBTS if d is not ADVICE)}
)
_RED = lazy(RED)
_SPINNER = lazy(r"[✗✘✕×✖] ")
_ROW = lazy(r"\s*+[|│┃](?:[^|│┃]++[|│┃]){2}")
_BUILD_STOPS = lazy(r"\*\*\* Waiting for unfinished|waiting for other jobs|^RPM build errors")


class Suspect(NamedTuple):
    place: int  # in the output
    line: int
    text: str
    claim: Claim
    signs: dict[str, float]  # keys of `POINTS`, and how much of each
    points: float = 0
    said: float = 0  # its points, wherever it stands

    @property
    def doubted(self) -> bool:
        return not _DOUBTING.isdisjoint(self.signs)

    def weighed(self, points: Mapping[str, float]) -> "Suspect":
        earned = {sign: points[sign] * amount for sign, amount in self.signs.items()}
        said = sum(earned[sign] for sign in earned if sign in SAID)
        return self._replace(points=sum(earned.values()), said=said)


def suspects_in(tree: Tree, output: list[tuple[int, str]], stop: int) -> list[Suspect]:
    readings = {index: r for index, (_, text) in enumerate(output) if (r := evidence.read(text))}
    gave_up = [index for index, reading in readings.items() if reading.claim is GIVING_UP]
    stopped = next((i for i, (_, text) in enumerate(output) if _BUILD_STOPS.search(text)), None)
    ends = [*gave_up, len(output)]
    for index in _last_words(output, gave_up[:1] or ends):
        readings.setdefault(index, Reading(LAST_WORDS))
    repeats = Counter(evidence.unnumbered(output[index][1]) for index in readings)
    counted = max((i for i, reading in readings.items() if reading.claim is TALLY), default=-1)
    sequel = Sequel(tree, output, stop)
    suspects = []
    for index, reading in sorted(readings.items()):
        line, text = output[index]
        heads_a_wrapper = text.endswith("):") and index + 1 in gave_up
        if reading.claim in (GIVING_UP, TALLY) or heads_a_wrapper:
            continue
        survival = sequel.survival(index, reading.claim.kind)
        signs: dict[str, float] = {
            **_wording(text, reading),
            "has a frame, a caret or an expectation under it": _has_detail(output, index, reading),
            "is part of a warning": _continues_a_warning(output, index, readings),
            "is a mark with no test run around it": index > counted and bool(_SPINNER.match(text)),
            "is among the last lines": not gave_up and len(output) - index <= ENDING_LINES,
            LEFT_BEHIND: index > counted and _is_left(output, index, readings),
            "is one that the command went on from": survival is Survival.WENT_ON,
            "comes before a success": survival is Survival.RECOVERED,
            "is red": bool(_RED.search(coloured(tree.lines.raw(line)[: 8 * MAX_READ]))),
            "tenfolds of lines to the end": math.log10(len(output) - index),
            "tenfolds of lines to where a tool gives up": math.log10(
                ends[bisect_right(ends, index)] - index
            ),
            "comes after a build has stopped": stopped is not None and index > stopped,
            "comes after the last tool gave up": bool(gave_up) and index > gave_up[-1],
            "is printed again and again": repeats[evidence.unnumbered(text)] >= ROUTINE_COUNT,
        }
        found = {sign: amount for sign, amount in signs.items() if amount}
        suspects.append(Suspect(index, line, text, reading.claim, found))
    return suspects


def _last_words(output: list[tuple[int, str]], ends: list[int]) -> list[int]:
    """Many tools say why in words of their own, and then exit."""
    return [end - 1 for end in ends if end and evidence.is_complaint(output[end - 1][1])]


def _wording(text: str, reading: Reading) -> dict[str, float]:
    text = evidence.unrelayed(text).strip()
    named = reading.claim.kind == kinds.TEST_FAILURE  # a test's name may say anything
    labelled = reading.claim.points > LIKELY_ERROR  # or its words would count twice
    return {
        **{claim.says: 1 for claim in (reading.claim, *reading.doubts)},
        "says why": labelled and not named and says_why(text),
        "says only that something failed": not named and is_vague(text),
        "is a table's row": bool(_ROW.match(text)),
    }


def _has_detail(output: list[tuple[int, str]], index: int, reading: Reading) -> bool:
    following = output[index + 1 : index + 1 + DETAIL_LINES]
    return reading.points > WEAK_POINTS and any(
        evidence.is_detail(text, reading.claim) for _, text in following
    )


def _is_left(output: list[tuple[int, str]], index: int, readings: dict[int, Reading]) -> bool:
    """Whether the output goes on at length as if nothing had happened."""
    following = range(index + 1, index + 1 + ORDINARY_LINES)
    return following.stop < len(output) and not any(
        (after in readings and not readings[after].doubts)
        or _indent(output[after][1])
        or evidence.is_frame(output[after][1])
        for after in following
    )


def _continues_a_warning(
    output: list[tuple[int, str]], index: int, readings: dict[int, Reading]
) -> bool:
    """Whether it is a mere sentence, indented under a warning or in the same paragraph."""
    line, text = output[index]
    if readings[index].claim.points > LIKELY_ERROR:
        return False
    for above in range(index - 1, max(index - WARNING_LINES, 0) - 1, -1):
        head_line, head = output[above]
        if REMARK.pattern.search(head):
            flows = line - head_line == index - above and ": " not in text
            wrapped = flows and (text[0].islower() or text[0].isdigit())
            return wrapped or _indent(text) > _indent(head)
        claim = readings[above].claim if above in readings else LAST_WORDS
        if claim is GIVING_UP or claim.points > LIKELY_ERROR:
            break
    return False


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
