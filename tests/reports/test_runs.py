"""A run of several jobs: the same jobs and reasons, however it is given and whoever reports it."""

import dataclasses
import json
import shutil
import xml.etree.ElementTree as ElementTree

import pytest

import logtui
from logtui import cli
from scripts.samples import matrix_run
from tests.jobs import raised
from tests.support import PROJECT

RUN, BEFORE = (PROJECT / "sample_logs" / name for name in ("run", "run-before"))
NAMES = [job.name for job in matrix_run.RED_RUN]
ROCM = [name for name in NAMES if "rocm" in name]
LOST = "AttributeError: module 'tiler._C' has no attribute 'priority_stream'"


@pytest.fixture
def printed(capsys):
    def printed_(*words):
        cli.main(list(map(str, words)))
        return capsys.readouterr().out

    return printed_


@pytest.fixture
def report(printed):
    return lambda *words: json.loads(printed(*words, "--json"))


def test_the_samples_are_what_their_script_writes(tmp_path):
    matrix_run.write(tmp_path, matrix_run.RED_RUN)
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {
        p.name: p.read_bytes() for p in RUN.iterdir()
    }


def as_zip(folder):
    return [shutil.make_archive(folder / "logs", "zip", RUN)]


def as_gh_prints_it(folder):
    (folder / "gh.log").write_text(
        "".join(
            f"{job.name}\tUNKNOWN STEP\t{line}\n"
            for number, job in enumerate(matrix_run.RED_RUN)
            for line in matrix_run.log_of(job, number).splitlines()
        )
    )
    return [folder / "gh.log"]


def as_downloads(folder):
    paths = [folder / f"job-logs ({number}).txt" for number in range(len(NAMES))]
    for number, (path, job) in enumerate(zip(paths, matrix_run.RED_RUN, strict=True)):
        path.write_text(matrix_run.log_of(job, number))
    return paths


@pytest.mark.parametrize("form", [lambda _: [RUN], as_zip, as_gh_prints_it, as_downloads])
def test_every_form_of_a_run_gives_the_same_jobs_and_reasons(report, tmp_path, form):
    found = report(*form(tmp_path))
    assert [job["name"] for job in found["jobs"]] == NAMES
    assert [j["status"] for j in found["jobs"]] == ["passed"] * 4 + ["failed"] * 7 + ["cancelled"]
    reasons = [(len(r["jobs"]), r["tests"], r["role"], r["shared_words"]) for r in found["reasons"]]
    assert reasons == [
        (4, 2, "cause", ["rocm"]),
        (2, 1, "cause", ["large"]),
        (1, 0, "cause", []),
        (1, 0, "symptom", []),
        (7, 0, "wrapper", []),
    ]
    assert (found["reasons"][0]["jobs"], found["reasons"][0]["seen_before"]) == (ROCM, None)
    assert (found["failures"][0]["message"], found["failures"][0]["job"]) == (LOST, ROCM[0])


@pytest.mark.parametrize(
    ("names", "jobs"),
    [
        (["rank0.log", "rank1.log"], []),
        (["none_1/attempt_0/0/stderr.log", "none_1/attempt_0/1/stderr.log"], []),
        (["slurm-71234.out", "slurm-71235.out"], ["slurm-71234", "slurm-71235"]),
    ],
)
def test_the_files_of_ranks_are_one_job(report, tmp_path, names, jobs):
    for rank, name in enumerate(names):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(raised("ValueError: no tiles", rank))
    assert [job["name"] for job in report(tmp_path)["jobs"]] == jobs


def test_job_narrows_the_lists_but_not_the_verdict(report, printed):
    found = report(RUN, "--job", "cuda", "--job", "large")
    assert [job["name"] for job in found["jobs"]] == [name for name in NAMES if "large" in name]
    assert "out of memory" in found["reasons"][0]["message"]
    assert report(RUN, "--job", "^lint")["verdict"] == "failed"
    assert printed(RUN, "--job", "^lint", "--lines").count("Complete job name") == 1
    assert "no job /tpu/ in this log; it has lint" in printed(RUN, "--job", "tpu", "--summary")


def test_each_reason_and_troubled_test_says_how_often_it_came_before(report):
    found = report(RUN, "--against", BEFORE, "--against", RUN, "--against", BEFORE)
    assert [reason["seen_before"] for reason in found["reasons"][:3]] == [
        {"runs": runs, "of": 3} for runs in (1, 3, 1)
    ]
    seen = {(t["status"], t["seen_before"] and t["seen_before"]["runs"]) for t in found["tests"]}
    assert {pair for pair in seen if pair[1]} == {("flaky", 1), ("failed", 1), ("failed", 3)}
    # Against the last one named.
    assert [test["job"] for test in found["changes"]["still_failing"]] == [NAMES[4]]
    changed = {job["name"]: job["changed"] for job in found["jobs"]}
    assert (changed["lint"], changed[ROCM[0]]) == (["commit"], ["commit", "image"])


def test_read_gives_the_facts_of_the_json(report):
    found, read = report(RUN, "--against", BEFORE), logtui.read(RUN, against=BEFORE)
    for key in ("jobs", "reasons", "failures", "tests"):
        assert list(map(dataclasses.asdict, getattr(read, key))) == found[key]


@pytest.mark.parametrize("flag", ["--summary", "--markdown"])
def test_the_text_reports_go_by_reason(printed, flag):
    text = printed(RUN, "--against", BEFORE, flag).replace("`", "")
    assert "7 of 12 jobs failed · 1 cancelled · 3 reasons" in text
    assert f"4 jobs, all rocm, new: {LOST}" in text
    assert ", ".join(ROCM) in text
    assert "2 jobs, all large, in the earlier run, like: torch.OutOfMemoryError" in text
    assert "image in 4 jobs, all failed: 20260215.2 → 20260301.1" in text


def test_junit_tells_the_jobs_apart(printed):
    suites = ElementTree.fromstring(printed(RUN, "--junit"))
    failing = [suite.get("name") for suite in suites if suite.get("failures") != "0"]
    assert [name for name in failing if "streams" in name] == [
        f"{job} › tests/test_streams.py" for job in ROCM
    ]
    assert [case.get("classname").split(" › ")[0] for case in suites[-1]] == [NAMES[10]]


def test_the_first_reason_of_one_log_is_that_of_its_first_failure(report, tmp_path):
    errors = ["KeyError: 'a'", "OSError: full", "OSError: full"]
    summary = "".join(f"FAILED t.py::test_{n} - {error}\n" for n, error in enumerate(errors))
    (tmp_path / "job.log").write_text(
        f"=== test session starts ===\n=== short test summary info ===\n{summary}=== 3 failed in 0.10s ===\n"
    )
    found = report(tmp_path / "job.log")
    assert found["reasons"][0]["message"] == found["failures"][0]["message"] == errors[0]
    assert [reason["tests"] for reason in found["reasons"]] == [1, 2]


def test_a_run_has_not_passed_while_a_jobs_ending_is_unknown(report, tmp_path):
    (tmp_path / "slurm-71.out").write_text(
        "=== test session starts ===\n=== 1 passed in 0.01s ===\n"
    )
    (tmp_path / "slurm-72.out").write_text("loading the shards\n")
    found = report(tmp_path)
    assert [job["status"] for job in found["jobs"]] == ["passed", "unknown"]
    assert found["verdict"] == "unknown"


def test_the_slowest_step_is_named_with_its_job(printed):
    slowest = printed(RUN, "--markdown").partition("### Slowest")[2]
    assert "17m 04s step `linux-cpu-py3.12 / test › Run python -m pytest" in slowest


def test_a_logs_failures_are_not_called_the_earlier_runs(printed):
    log = PROJECT / "sample_logs/pytest.log"
    rows = printed(log, "--against", log, "--summary").splitlines()
    assert next(row for row in rows if row.startswith("Failures")).split()[1:3] == ["not", "new:"]
