"""A softmax over each case's candidates, fitted so that the right ones are likely."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from logtui.diagnosis.scoring.scorer import BIAS, Question, is_word
from logtui.diagnosis.scoring.signs import SIGNS
from logtui.model import kinds
from logtui.parsers.errors.blocks.wordings import DOUBTS, NEUTRAL, WORDINGS
from scripts.fitting.cases import WRITTEN, Case

# How hard a weight is pulled to where it starts: a sign's to its leaning, and a word's to zero.
PULL_ON_SIGNS, PULL_ON_WORDS = 4.0, 0.3
POINTS_PER_LEANING = 0.4
# A word that fewer projects use says more about them than about failures.
MIN_PROJECTS = 4
# Labels can be wrong, so no one case may cost more than this chance does.
LEAST_CHANCE = 0.003
# A written example that is still wrong counts for this much more in the next round.
ROUNDS, INSISTENCE = 6, 2.0
STEPS, STEP_SIZE = 120, 0.08

Weights = dict[str, float]
Floats = NDArray[np.float64]


class FeatureMatrix:
    """The features of all the cases' answers, as a sparse matrix."""

    def __init__(self, cases: Sequence[Case], names: Sequence[str]) -> None:
        column = {name: index for index, name in enumerate(names)}
        answers = [row for c in cases for row in [*c.features, {}][: len(c.worth)]]
        cells = [
            (row, column[name], amount)
            for row, features in enumerate(answers)
            for name, amount in features.items()
            if name in column
        ]
        rows, columns, self.amounts = np.array(cells).T
        self.rows, self.columns = rows.astype(int), columns.astype(int)
        sizes = [len(case.worth) for case in cases]
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.case_of = np.repeat(np.arange(len(cases)), sizes)
        self.worth = np.array([worth for case in cases for worth in case.worth])

    def chances(self, weights: Floats) -> Floats:
        points = np.bincount(self.rows, self.amounts * weights[self.columns], len(self.worth))
        odds = np.exp(points - np.maximum.reduceat(points, self.starts)[self.case_of]) + 1e-30
        chances: Floats = odds / self.by_case(odds)[self.case_of]
        return chances

    def by_case(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts)

    def gradient(self, weights: Floats, importance: Floats) -> Floats:
        """Of minus the log of the chance that each case's right answers get."""
        chances = self.chances(weights)
        right = self.by_case(chances * self.worth)
        scale = (importance / (right + LEAST_CHANCE))[self.case_of]
        by_answer = chances * (right[self.case_of] - self.worth) * scale
        summed = np.bincount(self.columns, by_answer[self.rows] * self.amounts, len(weights))
        return np.asarray(summed, np.float64)


def fit(question: Question, cases: Sequence[Case]) -> Weights:
    cases = [case for case in cases if len(case.worth) > 1 and any(case.worth)]
    leanings = _leanings(question)
    start = {name: POINTS_PER_LEANING * leaning for name, leaning in leanings.items()}
    start |= _starts_of_wordings(question) | dict.fromkeys(_common_words(cases), 0.0)
    names, prior = list(start), np.array(list(start.values()))
    pull = np.array([PULL_ON_WORDS if is_word(name) else PULL_ON_SIGNS for name in names])
    side = np.sign([leanings.get(name, 0) for name in names])

    table, sizes = FeatureMatrix(cases, names), Counter(case.project for case in cases)
    written = np.array([case.project == WRITTEN for case in cases])
    # A project's many like logs count for less.
    importance = np.where(written, 0.5, [sizes[case.project] ** -0.5 for case in cases])
    weights = prior.copy()
    for _ in range(ROUNDS):
        mean, square = np.zeros_like(prior), np.zeros_like(prior)
        for step in range(1, STEPS + 1):  # Adam
            gradient = table.gradient(weights, importance) + pull * (weights - prior)
            mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
            scaled = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
            weights -= STEP_SIZE * (1 - step / STEPS) * scaled
            weights[weights * side < 0] = 0
        doubtful = table.by_case(table.chances(weights) * table.worth) < 0.65
        importance[written & doubtful] *= INSISTENCE
    return {n: round(float(w), 2) for n, w in zip(names, weights, strict=True) if abs(w) >= 0.05}


def chances_in(case: Case, weights: Weights) -> Floats:
    return FeatureMatrix([case], list(weights)).chances(np.array(list(weights.values())))


def _leanings(question: Question) -> dict[str, int]:
    signs = {sign.name: getattr(sign, question) for sign in SIGNS if getattr(sign, question)}
    return signs | {doubt.name: -4 for doubt in DOUBTS}


def _starts_of_wordings(question: Question) -> Weights:
    starts = {row.name: float(row.force) for row in (*WORDINGS, NEUTRAL)}
    # A full disk or memory explains the errors around it.
    starts |= {row.name: 5.0 for row in WORDINGS if row.kind in (kinds.DISK_FULL, "out-of-memory")}
    if question is Question.ENDING:
        starts |= {row.name: 3.0 for row in WORDINGS if not row.force} | {BIAS: -2.0}
    return starts


def _common_words(cases: Sequence[Case]) -> list[str]:
    projects: defaultdict[str, set[str]] = defaultdict(set)
    for case in cases:
        for name in {name for features in case.features for name in features if is_word(name)}:
            projects[name].add(case.project)
    return sorted(name for name, using in projects.items() if len(using) >= MIN_PROJECTS)
