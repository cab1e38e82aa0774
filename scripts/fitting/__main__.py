"""Fits the scorer's weights, and prints how often it is right on projects that it has not seen.

    python -m scripts.fitting FOLDER...

It uses no randomness, so the same logs give the same file.
"""

import argparse
import json
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.resources import files
from pathlib import Path

from logtui.diagnosis.scoring.scorer import Question
from scripts.fitting.cases import A_STEP, Case, cases_of, entries, written_cases
from scripts.fitting.softmax import chances_in, fit

FOLDS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="each with an expected.jsonl")
    with ProcessPoolExecutor() as pool:
        by_log = pool.map(cases_of, entries(parser.parse_args().folders), chunksize=8)
        labelled = [case for cases in by_log for case in cases if case.features]
    written = list(written_cases())

    weights = {}
    print("| Question | Cases | Right | Right, with the reason in the message |\n|---|---|---|---|")
    for question in Question:
        own, always = ([c for c in each if c.question is question] for each in (labelled, written))
        _print_rows(question, list(_cross_validated(question, own, always)))
        weights[question] = dict(sorted(fit(question, own + always).items()))
    path = Path(str(files("logtui.diagnosis.scoring") / "weights.json"))
    path.write_text(json.dumps(weights, indent=0) + "\n")


def _cross_validated(
    question: Question, cases: Sequence[Case], always: list[Case]
) -> Iterator[tuple[Case, float]]:
    """The worth of each case's answer, with weights that were fitted to other projects."""
    folds = [zlib.crc32(case.project.encode()) % FOLDS for case in cases]
    for tested in range(FOLDS):
        others = [case for case, fold in zip(cases, folds, strict=True) if fold != tested]
        weights = fit(question, others + always)
        for case in (case for case, fold in zip(cases, folds, strict=True) if fold == tested):
            chances = chances_in(case, weights)
            if question is Question.ENDING:
                yield case, case.worth[-1 if chances[-1] > 0.5 else 0]
            else:
                yield case, case.worth[int(chances.argmax())]


def _print_rows(question: Question, results: list[tuple[Case, float]]) -> None:
    rows: dict[str, list[float]] = {}
    for case, worth in results:
        label = question.value
        if question is Question.ENDING:
            whole = "step" if case.name.startswith(A_STEP) else "log"
            label += f" of a {'green' if case.worth[-1] else 'red'} {whole}"
        rows.setdefault(label, []).append(worth)
    for label, worths in sorted(rows.items()):
        said = worths.count(1) if question is Question.REASON else ""
        print(f"| {label} | {len(worths)} | {len(worths) - worths.count(0)} | {said} |")


if __name__ == "__main__":
    main()
