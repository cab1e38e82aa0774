import pytest

from logtui.model.status import Kind
from logtui.parsers.runners.python.unittest_runner import UnittestSession
from tests.support import (
    CORPUS,
    PROJECT,
    causes,
    counts,
    fold,
    load,
    needs_corpus,
    outline,
    statuses,
)
from tests.wrapping import STAMPS


def start(label, minute=0):
    stamp = f"... [2026-01-02 03:{minute:02}:00.000000]"
    return f"Running {label} {stamp}\nExecuting ['python', '{label.split()[0]}.py'] {stamp}\n"


def printed(label, body):
    return f"PRINTING LOG FILE of {label} (x.log)\n{body}FINISHED PRINTING LOG FILE of {label} (x.log)\n"


def process(*results, footer="1 passed", resume=""):
    lines = ["Test results will be stored in x.xml", "=== test session starts ===", resume]
    lines += [f"t.py::T::test_{result} [0.5000s] [ 50%]" for result in results]
    return "\n".join([*lines, f"=== {footer} in 1.00s ===\n"])


def files(log):
    tree = log.tree
    return [
        (tree.name(f), tree.status(f).label, tree.notes.get(f), tree.duration(f))
        for f in tree.of_kind(Kind.FILE).tolist()
    ]


FAILS = process("b FAILED", footer="1 failed")
RETRY = "Got exit code 1\nRetrying single test...\n"


def test_a_retry_in_a_new_process_is_an_attempt_that_owns_the_process():
    first = process("a PASSED", "b FAILED", footer="1 failed, 1 passed")
    body = first + RETRY + process("b PASSED", resume="stepcurrent: skipping 1 already run items.")
    log = fold(start("t 1/1") + printed("t 1/1", body))
    assert outline(log, lines=True) == [
        "file t [passed] 17",
        "  section start-up 1-3",
        "  section pytest header 4-6",
        "  test t.py::T::test_a [passed] 7",
        "  test t.py::T::test_b [flaky]",
        "    attempt attempt 1 [failed] 8,10-11",
        "    attempt attempt 2 [passed] 12-16",
        "  section pytest summary 9",
    ]
    assert sorted(log.tree.notes.values()) == ["process 1", "process 2"]
    assert log.outcome.verdict == "passed"


def test_an_older_retry_runs_the_whole_file_again():
    first = process("a PASSED", "b FAILED", footer="1 failed, 1 passed")
    again = process("a PASSED", "b PASSED", "c PASSED", footer="3 passed")
    body = f"{first}Got exit code 1, retrying (retries left=2)\n{again}"
    assert counts(fold(start("t") + printed("t", body))) == {"passed": 2, "flaky": 1}


def test_a_consistent_failure_survives_a_green_last_process():
    gave_up = (
        "Got exit code 1\nFAILED CONSISTENTLY: test/t.py::T::test_b\nTest failed consistently, on\n"
    )
    listed = "The following tests failed consistently: ['test/t.py::T::test_b', 'test/t.py::T::test_z']\n"
    body = FAILS + RETRY + FAILS + gave_up + process("c PASSED") + listed
    log = fold(start("t 1/1") + printed("t 1/1", body) + "t 1/1 failed!\n")
    assert list(statuses(log).values()) == ["failed", "passed", "failed"]
    assert files(log) == [("t", "failed", None, None)]


def test_parallel_files_go_by_their_labels():
    log = fold(
        start("a 1/2")
        + start("a 2/2", 1)
        + start("b 1/1", 2)
        + "a 1/2 was successful, full logs can be found in artifacts with path x.log\n"
        + "Running 2 items in this shard: test/a.py::T::test_error, test/a.py::T::test_fail\n"
        + "Finished a 1/2 ... [2026-01-02 03:05:00.000000][9.5], took 5.00min\n"
        + "b 1/1 failed! Received signal: SIGBUS\n"
    )
    assert files(log) == [
        ("a", "passed", "shard 1/2, 2 tests, not shown", 300),
        ("a", "unfinished", "shard 2/2", None),
        ("b", "failed", None, None),
    ]
    assert (counts(log), causes(log)[0]) == ({}, (10, "b 1/1 failed! Received signal: SIGBUS"))


def test_another_files_lines_may_land_within_a_printed_file():
    head, tail = process("a PASSED", "b PASSED", footer="2 passed").split("t.py::T::test_b")
    other = start("u 1/1") + "u 1/1 was successful, full logs can be found in artifacts\n"
    log = fold(start("t 1/1") + printed("t 1/1", f"{head}{other}t.py::T::test_b{tail}"))
    assert [row[:2] for row in files(log)] == [("t", "passed"), ("u", "passed")]
    assert {log.tree.name(log.tree.parent(t)) for t in log.tree.of_kind(Kind.TEST).tolist()} == {
        "t"
    }
    assert "file u [passed] 8-10" in outline(log, lines=True)


def test_a_test_named_only_by_the_script_counts_once():
    name = "test/t.py::T::test_b"
    log = fold(f"FAILED CONSISTENTLY: {name}\nThe following tests failed consistently: {[name]}\n")
    assert counts(log) == {"failed": 1}


def test_each_backend_and_init_method_is_a_run_of_its_own():
    running, executing = start("t").splitlines(keepends=True)
    banner = "Running distributed tests for the {} backend with {} init_method\n"
    later = executing.replace("03:00", "03:02")
    log = fold(
        running
        + (banner.format("gloo", "env") + executing + printed("t", FAILS))
        + (banner.format("nccl", "file") + later + printed("t", process("b PASSED")))
    )
    assert files(log) == [("t", "none", "env init", 120), ("t", "passed", "file init", None)]
    assert list(log.tree.backends.values()) == ["gloo", "nccl"]
    assert counts(log) == {"passed": 1, "failed": 1}


def test_with_a_process_for_each_test_a_file_is_a_plain_list():
    def alone(name, result, verdict):
        return (
            f"Test results will be stored in x\nRunning tests...\n  {name} (__main__.T) ... {result}\n"
            f"\n{'-' * 70}\nRan 1 test in 0.100s\n\n{verdict}\n\nGenerating XML reports...\n"
        )

    body = alone("test_a", "ok (0.100s)", "OK") + alone(
        "test_b", "skip: no (0.1s)", "OK (skipped=1)"
    )
    log = fold(start("t") + "##[group]" + printed("t", body + "##[endgroup]\n"))
    assert outline(log, lines=True) == [
        "file t [passed] 25",
        "  section start-up 1-3",
        "  test T.test_a [passed] 4-13",
        "  test T.test_b [skipped] 14-24",
    ]


@pytest.mark.parametrize(
    ("death", "kind"),
    [("Command took >30min, returning 124", "timeout"), ("Got exit code -6 (SIGABRT)", "crash")],
)
def test_a_process_dies_under_a_test(death, kind):
    body = f"=== test session starts ===\nt.py::T::test_a {death}\n"
    log = fold(start("t 1/1") + printed("t 1/1", body) + "t 1/1 failed!\n")
    assert statuses(log) == {"t.py::T::test_a": "crashed"}
    assert (causes(log)[0], log.outcome.failures[0].kind) == ((5, death), kind)


@pytest.mark.parametrize("retry", [RETRY, "Got exit code 1\nRetrying...\n"])
def test_a_log_that_starts_within_a_file_still_joins_its_retries(retry):
    log = fold(FAILS + retry + process("b PASSED") + "FINISHED PRINTING LOG FILE of t 1/1 (x)\n")
    assert (counts(log), files(log)) == ({"flaky": 1}, [("t", "passed", None, None)])


def test_output_that_directly_follows_the_command():
    log = fold(start("t") + process("a PASSED") + start("u", 3) + FAILS + "u failed!\n")
    assert files(log) == [("t", "passed", None, 180), ("u", "failed", None, None)]


def test_the_sanity_check_is_meant_to_fail():
    label = "test_ci_sanity_check_fail 1/1"
    log = fold(start(label) + printed(label, FAILS))
    assert (counts(log), log.outcome.verdict) == ({"xfailed": 1}, "passed")


def test_the_failing_sample():
    log = fold((PROJECT / "sample_logs" / "pytorch-failing.log").read_bytes())
    tree, first = log.tree, log.outcome.failures[0]
    test = tree.enclosing(first.group, Kind.TEST)
    assert counts(log) == {"passed": 161, "failed": 1, "skipped": 24, "flaky": 1}
    assert first.message.startswith("torch.OutOfMemoryError")
    assert [failure.role for failure in log.outcome.failures].count("cause") == 1
    assert tree.attempts[test] == 9
    assert tree.reruns[test].endswith("test_fsdp_overlap.py TestOverlap.test_large_all_gather")


@needs_corpus
def test_the_reference_job():
    log = load((CORPUS / "reference" / "rocm-distributed-job.log").read_bytes())
    tree = log.tree
    runs = tree.of_kind(Kind.FILE).tolist()
    assert (counts(log), log.outcome.verdict) == ({"passed": 864, "skipped": 495}, "passed")
    assert (len({tree.name(run) for run in runs}), len(runs)) == (60, 62)
    assert [tree.backends[r] for r in runs if tree.name(r).endswith("distributed_spawn")] == [
        "nccl"
    ] * 2
    slowest = max(tree.of_kind(Kind.TEST).tolist(), key=lambda test: tree.duration(test) or 0)
    assert tree.name(slowest).endswith("_sharding_strategy_str_no_shard")
    assert tree.duration(slowest) == 40.293


@needs_corpus
def test_the_reference_reruns():
    tree = load((CORPUS / "reference" / "pytorch-reruns-in-a-thread.txt").read_bytes()).tree
    [test] = tree.of_kind(Kind.TEST).tolist()
    notes = [tree.notes[attempt] for attempt in tree.children(test).tolist()]
    assert notes == [f"process {n}" for n in (1, 2, 3) for _ in range(3)]


def alone(name, result, verdict="OK", after=""):
    """A unittest process that runs one test."""
    footer = f"\n{'-' * 70}\nRan 1 test in 0.001s\n\n{verdict}\n{after}"
    return f"Test results will be stored in x\n{name} (__main__.T) ... {result}\n{footer}"


@pytest.mark.parametrize("stamp", ["", *STAMPS])
def test_green_processes_are_taken_in_bulk(stamp, monkeypatch):
    body = alone("test_first", "ok") + alone("test_a", "output\nmore\nok (1.500s)")
    body += alone("test_b", "skipped 'no GPU'", "OK (skipped=1)") + alone("test_last", "ok")
    lines = (start("t") + printed("t", body)).splitlines()
    data = "".join(f"{stamp}{line}\n" for line in lines)
    assert counts(fold(data)) == {"passed": 3, "skipped": 1}
    read_singly = []
    begin = UnittestSession.begin
    monkeypatch.setattr(
        UnittestSession, "begin", lambda *given: read_singly.append(given[1]) or begin(*given)
    )
    load(data)
    assert read_singly == ["T.test_first", "T.test_last"]


@pytest.mark.parametrize(
    "odd",
    [
        alone("test_odd", "FAIL", "FAILED (failures=1)"),
        alone("test_odd", "expected failure", "OK (expected failures=1)"),
        alone("test_odd", "ok", "OK (skipped=1)"),
        alone("test_odd", "output ok (0.100s)\nok (0.200s)"),
        alone("test_odd", "output ok\nskip: why (0.200s)", "OK (skipped=1)"),
        alone("test_odd", "test_other (__main__.T) ... ok"),
        alone("test_odd", "ok", after="noise\n" * 300),
        alone("test_odd", "ok", after="Got exit code -11 (SIGSEGV)\n"),
        alone("test_odd", "output\nSegmentation fault (core dumped)\nok"),
        "Test results will be stored in x\ntest_odd (__main__.T) ... \n",
    ],
)
def test_an_odd_process_among_green_ones_is_read_as_by_the_plain_rules(odd):
    green = [alone(f"test_{n}", "ok (0.100s)") for n in range(6)]
    log = fold(start("t") + printed("t", "".join([*green[:3], odd, *green[3:]])))
    assert counts(log)["passed"] >= len(green)
