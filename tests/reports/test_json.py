import json

from tests.logs import ASSERT_LINE, RANKED, RED_JOB, pytest_run, stamped
from tests.support import PROJECT


def test_the_fixed_keys(logtui):
    report = json.loads(logtui(RED_JOB, "--json"))
    assert (report["schema"], report["verdict"], report["lines"]) == (1, "failed", 44)
    assert {s: n for s, n in report["counts"].items() if n} == {
        "passed": 5,
        "failed": 2,
        "flaky": 1,
        "skipped": 1,
    }
    assert (
        report["steps"][2].items()
        >= {"name": "Run pytest -v", "status": "failed", "line": 8, "duration": 35.0}.items()
    )
    assert (
        report["files"][0].items()
        >= {"name": "tests/test_cart.py", "status": "failed", "backend": None, "line": 15}.items()
    )
    assert report["tests"][6] == {
        "id": "tests/test_net.py::test_fetch",
        "file": "tests/test_net.py",
        "status": "flaky",
        "run": 1,
        "attempts": 2,
        "duration": None,
        "backend": None,
        "line": 21,
        "message": None,
        "source": "job.log",
        "job": "job",
        "seen_before": None,
    }
    cause = {
        "line": ASSERT_LINE,
        "source": "job.log",
        "message": "assert 14 == 17",
        "kind": "assertion",
        "role": "cause",
    }
    assert (
        report["failures"][0].items()
        >= {**cause, "ranks": [], "test": "tests/test_cart.py::test_total"}.items()
    )


def test_ranks_and_backends(logtui):
    report = json.loads(logtui(RANKED, "--json"))
    assert (report["ranks"], report["backends"], report["failures"][0]["ranks"]) == (
        [0, 1, 2],
        ["nccl"],
        [1],
    )


def test_filters_limit_the_lists_but_not_the_verdict_or_counts(logtui):
    report = json.loads(logtui(RED_JOB, "--json", "--status", "flaky,skipped"))
    assert [test["status"] for test in report["tests"]] == ["skipped", "flaky"]
    assert (report["verdict"], report["counts"]["failed"], report["failures"]) == ("failed", 2, [])
    assert report["filtered"]["counts"]["failed"] == 0
    assert report["skip_reasons"] == [{"reason": "no sandbox", "count": 1}]


def changes(logtui, new, old, *flags, key="changes"):
    found = json.loads(logtui(new, "--against", old, "--json", *flags))[key]
    names = {
        title: [entry.get("id") or entry["name"] for entry in entries]
        for title, entries in found.items()
    }
    return {
        title: [name.rpartition("::")[2] for name in found]
        for title, found in names.items()
        if found
    }


def test_changes(logtui):
    old = pytest_run(
        {
            "broke": "PASSED",
            "mended": "FAILED",
            "stuck": "FAILED",
            "gone": "PASSED",
            "slow": "PASSED [1.0000s]",
            "same": "PASSED [0.1000s]",
        }
    )
    new = pytest_run(
        {
            "broke": "FAILED",
            "mended": "PASSED",
            "stuck": "FAILED",
            "fresh": "PASSED",
            "slow": "PASSED [9.0000s]",
            "same": "PASSED [0.3000s]",
        }
    )
    assert changes(logtui, new, old) == {
        "newly_failing": ["broke"],
        "fixed": ["mended"],
        "still_failing": ["stuck"],
        "added": ["fresh"],
        "removed": ["gone"],
        "slower": ["slow"],
    }
    assert changes(logtui, new, old, "--grep", "broke") == {"newly_failing": ["broke"]}


def test_a_log_against_itself_has_no_change(logtui):
    report = json.loads(logtui(RED_JOB, "--against", RED_JOB, "--json"))
    assert [title for title, entries in report["changes"].items() if entries] == ["still_failing"]
    assert not any(failure["new"] for failure in report["failures"])


def test_tests_and_steps_match_despite_shards_and_temp_names(logtui):
    def job(shard, temp, wait):
        step = f"##[group]Run test.sh --shard {shard}\nshell: bash\n##[endgroup]\n+{wait}\n"
        return stamped(step.encode() + pytest_run({f"test_a[/tmp/tmp{temp}]": "PASSED"}))

    new, old = job(1, "k3j9x_2a", 100), job(4, "zz81mm0q", 1)
    assert changes(logtui, new, old) == {}
    assert changes(logtui, new, old, key="step_changes") == {"slower": ["Run test.sh --shard 1"]}


def test_a_failed_test_that_is_now_only_a_dot_is_fixed(logtui):
    dots = b"===== test session starts =====\ncollected 1 item\n\ntests/test_a.py .   [100%]\n\n===== 1 passed in 0.10s =====\n"
    assert changes(logtui, dots, pytest_run({"mended": "FAILED"})) == {"fixed": ["mended"]}


def test_a_line_that_the_green_run_has_too_is_a_less_likely_cause(logtui):
    noise = b"probe%d.c:1:10: fatal error: mkl.h: No such file or directory\n"
    real = b"main.c:9:3: error: unknown type name 'tensor'\n"
    red = (
        b"##[group]Run make\n##[endgroup]\n"
        + noise % 1
        + real
        + b"##[error]Process completed with exit code 2.\n"
    )
    green = b"##[group]Run make\n##[endgroup]\n" + noise % 7 + b"Cleaning up orphan processes\n"
    assert json.loads(logtui(red, "--json"))["failures"][0]["line"] == 3
    first = json.loads(logtui(red, "--against", green, "--json"))["failures"][0]
    assert (first["line"], first["new"]) == (4, True)


def test_a_few_lines_of_a_library_do_not_make_a_run_its_own(logtui):
    sample = PROJECT / "sample_logs" / "pytorch-failing.log"
    report = json.loads(logtui(sample, "--json", "--backend", "gloo"))
    assert {test["backend"] for test in report["tests"]} == {"gloo"}
    assert report["failures"] == []


def test_an_error_record_that_its_rank_outlived_is_no_failure(logtui):
    report = json.loads(logtui(PROJECT / "sample_logs" / "training-jsonl.log", "--json"))
    assert report["verdict"] == "failed"
    assert not [failure for failure in report["failures"] if "will retry" in failure["message"]]


def test_a_crash_names_its_first_frame(logtui):
    frames = [
        "0 0x01 ucs_handle_error()  ???:0",
        "1 0x02 killpg()  ???:0",
        "2 0x03 reduce_chunk()  ???:0",
    ]
    lines = []
    for pid in (41, 42):
        lines += [f"[oak:{pid} :0:{pid}] Caught signal 11 (Segmentation fault: address not mapped)"]
        lines += [
            f"==== backtrace (tid:   {pid}) ====",
            *(f" {frame}" for frame in frames),
            "=" * 33,
        ]
    [failure] = json.loads(logtui("\n".join(lines).encode(), "--json"))["failures"]
    assert failure["evidence"].endswith("the first frame below the signal handler is reduce_chunk")
