"""Adds up the weights of a candidate's signs and words. `scripts/fitting` fits them."""

import json
import math
import pkgutil
from collections.abc import Sequence
from enum import StrEnum
from functools import cache

from logtui.diagnosis.scoring.candidates import Candidate
from logtui.diagnosis.scoring.signs import SIGNS
from logtui.model.slicing import paced
from logtui.parsers.text.patterns import lazy

BIAS = "is a candidate"

_WORD = lazy(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_MAX_WORDS = 50
_FILLERS = lazy(
    r"an|and|are|as|at|be|but|by|for|from|has|have|in|is|its?|of|on|or|that|the|this|to|was|with"
)


class Question(StrEnum):
    REASON = "reason"  # which block explains a failure?
    ENDING = "ending"  # does a block show that the job has failed?


def score(question: Question, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Give each its chance, and the likeliest first. An ending competes with there being none."""
    weights = weights_for(question)
    points = {}
    for each in paced(candidates):
        amounts = features(question, each).items()
        each.earned = {name: weights.get(name, 0) * amount for name, amount in amounts}
        points[each] = sum(each.earned.values())
    rivals = [*points.values(), 0.0] if question is Question.ENDING else points.values()
    most = max(rivals, default=0)
    total = sum(math.exp(own - most) for own in rivals)
    for each, own in points.items():
        each.chance = math.exp(own - most) / total
    return sorted(points, key=lambda each: -points[each])


def evidence(scored: Candidate) -> str:
    """What its line says, and the two signs that speak most for it."""
    names = {sign.name for sign in SIGNS if scored.earned.get(sign.name, 0) > 0}
    strongest = sorted(names, key=lambda name: (-scored.earned[name], name))[:2]
    wording = scored.wording
    *first, last = [wording.name, *strongest] if wording.force or not strongest else strongest
    return f"It {', '.join(first)} and {last}." if first else f"It {last}."


def features(question: Question, candidate: Candidate) -> dict[str, float]:
    """How much it has of each sign, wording and word."""
    asked = (sign for sign in SIGNS if getattr(sign, question))
    found = {sign.name: amount for sign in asked if (amount := float(sign.amount(candidate)))}
    found |= {row.name: 1.0 for row in (candidate.wording, *candidate.doubts)} | {BIAS: 1.0}
    first = _words(candidate.text)
    own = {f"={word}" for word in first} | {f"^{word}" for word in first[:1]}
    body = {f"+{word}" for word in _words(candidate.message) if word not in first}
    for words in (own, body):  # many words count for little more than a few
        found |= {word: len(words) ** -0.5 for word in sorted(words)}
    return found


def _words(text: str) -> list[str]:
    prose = " ".join(part for part in text.split() if "/" not in part and "\\" not in part)
    words = (word.lower() for word in _WORD.findall(prose)[:_MAX_WORDS])
    return [word for word in words if not _FILLERS.fullmatch(word)]


def is_word(feature: str) -> bool:
    """`=word` is in a block's first line, `^word` begins it, and `+word` is in its body."""
    return feature[0] in "=^+"


@cache
def weights_for(question: Question) -> dict[str, float]:
    return dict(json.loads(pkgutil.get_data(__name__, "weights.json") or b"")[question])
