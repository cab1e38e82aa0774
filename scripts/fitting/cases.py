"""Turns labelled logs into cases: the candidates that the scorer is shown, and which are right.

A folder has an `expected.jsonl` with an entry for each log: its `file` and `project`; `verdict`,
the verdicts that are accepted; `cause`, with ranges of `lines` and `texts` of which the failure
must hit one; and `says`, texts of which its message should hold one.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from logtui.diagnosis import cause, endings
from logtui.diagnosis.scoring.candidates import Candidate
from logtui.diagnosis.scoring.scorer import Question, features
from logtui.loading.log import Log
from logtui.model.failure import FailureLine
from logtui.model.status import Kind, Status
from logtui.sources.base import Inputs
from logtui.sources.opening import open_inputs
from tests.diagnosis import examples
from tests.support import Memory

WRITTEN = "written examples"
A_STEP = "a step of "
LINE_SLACK = 2
# A candidate on the right line is worth this much if its message lacks the reason.
WITHOUT_THE_REASON = 0.15
# A CI job's steps, without their markers, serve as logs with no CI system: so many of each job.
STEPS_PER_JOB = 6

Entry = dict[str, Any]


class Case(NamedTuple):
    question: Question
    project: str
    name: str
    features: list[dict[str, float]]  # of each candidate
    worth: list[float]  # of each answer, from 0 to 1; an ending's last answer is that there is none


def entries(folders: Sequence[Path]) -> Iterator[tuple[Path, Entry]]:
    for folder in folders:
        for line in (folder / "expected.jsonl").read_text().splitlines():
            entry = json.loads(line)
            yield folder / entry["file"], entry


def project_of(entry: Entry) -> str:
    source = entry.get("source")
    repository = source.get("repo") if isinstance(source, dict) else None
    return str(entry.get("project") or repository or entry["file"]).lower().split("/")[-1]


def cases_of(labelled: tuple[Path, Entry]) -> list[Case]:
    path, entry = labelled
    project, name = project_of(entry), f"{path.parent.name}/{path.name}"
    verdicts = set(entry.get("verdict", ["failed"]))
    log, asked = _asked(open_inputs([str(path.resolve())]))
    cases = []
    if "cause" in entry and len(asked[Question.REASON]) == 1:
        (candidates,) = asked[Question.REASON]
        worth = [_worth(log, cause.as_failure(each), entry) for each in candidates]
        cases.append(_case(Question.REASON, project, name, candidates, worth))
    bare = len(log.lines.sources) == 1 and not len(log.tree.of_kind(Kind.STEP))
    if bare and (verdicts == {"failed"} or "failed" not in verdicts):
        cases += _endings(project, name, asked, "failed" in verdicts)
    for text, failed in _steps(log, entry):
        _, asked = _asked(_in_memory(text))
        cases += _endings(project, A_STEP + name, asked, failed)
    return cases


def written_cases() -> Iterator[Case]:
    for name, (text, reason) in examples.REASONS.items():
        for candidates in _asked(_in_memory(text.encode()))[1][Question.REASON]:
            right = (examples.is_reason(cause.as_failure(each), reason) for each in candidates)
            yield _case(Question.REASON, WRITTEN, name, candidates, list(map(float, right)))
    for name, (text, failed) in examples.VERDICTS.items():
        yield from _endings(WRITTEN, name, _asked(_in_memory(text.encode()))[1], failed)


def _asked(inputs: Inputs) -> tuple[Log, dict[Question, list[list[Candidate]]]]:
    """What the scorer is asked about a log. Every ending fails, so that its reason is sought."""
    asked: dict[Question, list[list[Candidate]]] = {question: [] for question in Question}

    def record(question: Question, candidates: Sequence[Candidate]) -> list[Candidate]:
        asked[question].append(list(candidates))
        for candidate in candidates:
            candidate.chance, candidate.earned = 1, {}
        return list(candidates[:1])

    with (
        patch.object(endings, "score", record),
        patch.object(cause, "score", record),
        patch.object(cause, "reason_within", lambda *_: None),
    ):
        return Log(inputs).load(), asked


def _in_memory(data: bytes) -> Inputs:
    return Inputs("job.log", [Memory(data)])


def _case(
    question: Question, project: str, name: str, candidates: list[Candidate], worth: list[float]
) -> Case:
    return Case(question, project, name, [features(question, each) for each in candidates], worth)


def _endings(
    project: str, name: str, asked: dict[Question, list[list[Candidate]]], failed: bool
) -> Iterator[Case]:
    for candidates in asked[Question.ENDING]:
        worth = [float(failed)] * len(candidates) + [float(not failed)]
        yield _case(Question.ENDING, project, name, candidates, worth)


def _worth(log: Log, failure: FailureLine, entry: Entry) -> float:
    line, message = log.lines.locate(failure.line)[1], " ".join(failure.message.split())
    near = any(a - LINE_SLACK <= line <= b + LINE_SLACK for a, b in entry["cause"]["lines"])
    if not near and not any(text in failure.message for text in entry["cause"]["texts"]):
        return 0
    says = [" ".join(text.split()) in message for text in entry.get("says", [])]
    return 1 if any(says) or not says else WITHOUT_THE_REASON


def _steps(log: Log, entry: Entry) -> Iterator[tuple[bytes, bool]]:
    """The step that holds the labelled cause, or the longest steps of a job that passed."""
    tree = log.tree
    steps = [step for step in tree.of_kind(Kind.STEP).tolist() if step in tree.stops]
    ranges = [(tree.first(step), tree.stops[step], tree.status(step)) for step in steps]
    labelled = [first for first, _ in entry.get("cause", {}).get("lines", [])]
    ranges.sort(key=lambda each: each[0] - each[1])
    for index, (start, stop, status) in enumerate(ranges):
        red = status is Status.FAILED and any(start < line <= stop for line in labelled)
        green = entry.get("verdict") == ["passed"] and index < STEPS_PER_JOB
        if red or green:
            texts = log.lines.texts(max(start + 1, stop - endings.LAST_LINES), stop)
            kept = (text.removeprefix("##[error]") for text in texts if not _is_the_systems(text))
            yield "\n".join(kept).encode(errors="replace") + b"\n", red


def _is_the_systems(text: str) -> bool:
    stated = ("##[error]Process", "##[error]The ", 'The command "', "Done. Your", "Your build")
    return text.startswith(stated) or (text.startswith("##[") and "error]" not in text[:9])
