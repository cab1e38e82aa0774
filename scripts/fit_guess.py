"""Fits the guess's points to labelled logs, and compares them with the points in use.

    python -m scripts.fit_guess FOLDER...

Each folder has logs and an `expected.jsonl`, whose entries give a `file`, the `cause`'s ranges of
`lines` and its `texts`, and a `source` with a `repo`. A log counts if it fails and the step that
holds its cause has a suspect. Each repository is tested with points fitted to the others only.
"""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from logtui.diagnosis.guess import likeliest
from logtui.diagnosis.output import output_of
from logtui.diagnosis.places import Places
from logtui.diagnosis.quoted import unquoted
from logtui.diagnosis.suspects import POINTS, Suspect, suspects_in
from logtui.loading.log import Log
from logtui.model.status import Verdict
from logtui.sources.opening import open_inputs

FOLDS, ROUNDS, RATE, SLACK = 10, 300, 0.5, 2
# How hard the fitted points are pulled towards where they start.
PULLS = (0.001, 0.01, 0.1)
SIGNS = list(POINTS)


class Example(NamedTuple):
    name: str
    repository: str
    output: list[tuple[int, str]]
    suspects: list[Suspect]
    right: set[int]


def examples(folder: Path) -> Iterator[Example]:
    for entry in map(json.loads, (folder / "expected.jsonl").read_bytes().splitlines()):
        if not entry.get("cause", {}).get("lines"):
            continue
        log = Log(open_inputs([str(folder / entry["file"])])).load()
        tree, places, cause = log.tree, Places(log.tree), entry["cause"]
        unit = places[tree.owner(cause["lines"][0][0] - 1)].unit
        stop = tree.stops.get(unit, len(tree.lines))
        output = unquoted(output_of(tree, places, unit, stop))
        right = {
            line
            for line, text in output
            if any(first - SLACK <= line + 1 <= last + SLACK for first, last in cause["lines"])
            or any(wanted in text for wanted in cause["texts"])
        }
        suspects = suspects_in(tree, output, stop)
        if suspects and log.outcome and log.outcome.verdict is Verdict.FAILED:
            repository = entry.get("source", {}).get("repo") or entry["file"].rpartition("-")[0]
            yield Example(entry["file"], repository, output, suspects, right)


def fit(training: Sequence[Example], start: Mapping[str, float], pull: float) -> dict[str, float]:
    """Maximises the chance that a softmax over each log's suspects picks a right one."""
    usable = [e for e in training if any(s.line in e.right for s in e.suspects)]
    signs = np.array([[s.signs.get(k, 0) for k in SIGNS] for e in usable for s in e.suspects])
    right = np.array([s.line in e.right for e in usable for s in e.suspects])
    log_of = np.repeat(np.arange(len(usable)), [len(e.suspects) for e in usable])
    origin = np.array([start.get(sign, 0) for sign in SIGNS])
    points = origin.astype(float)
    for _ in range(ROUNDS):
        odds = np.exp(signs @ points)
        chance = odds / np.bincount(log_of, odds)[log_of]
        wanted = odds * right / np.bincount(log_of, odds * right)[log_of]
        points += RATE * ((wanted - chance) @ signs / len(usable) - pull * (points - origin))
    # Only differences are fitted, and the guess has thresholds: keep the claims' level.
    claims = np.array([POINTS[sign] > 2 for sign in SIGNS])
    points[claims] += np.array(list(POINTS.values()))[claims].mean() - points[claims].mean()
    return dict(zip(SIGNS, points.tolist(), strict=True))


def is_right(example: Example, points: Mapping[str, float]) -> bool:
    guesses = likeliest(example.suspects, example.output, points)
    return bool(guesses) and guesses[0].line in example.right


def cross_validated(every: list[Example], start: Mapping[str, float], pull: float) -> int:
    repositories = sorted({example.repository for example in every})
    right = 0
    for fold in range(FOLDS):
        held = set(repositories[fold::FOLDS])
        points = fit([e for e in every if e.repository not in held], start, pull)
        right += sum(is_right(e, points) for e in every if e.repository in held)
    return right


def main() -> None:
    every = [example for folder in sys.argv[1:] for example in examples(Path(folder))]
    print(f"{len(every)} logs of {len({example.repository for example in every})} repositories")
    print(f"the points in use: {sum(is_right(example, POINTS) for example in every)} right")
    for name, start in (("nothing", {}), ("the points in use", POINTS)):
        for pull in PULLS:
            print(f"fitted from {name}, pull {pull}: {cross_validated(every, start, pull)} right")
    for sign, points in fit(every, POINTS, PULLS[1]).items():
        print(f"{POINTS[sign]:5.1f} {points:5.1f}  {sign}")


if __name__ == "__main__":
    main()
