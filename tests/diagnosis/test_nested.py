"""The first failure's message gives the reason, and not what wraps it."""

import pytest

from logtui.cli import main
from logtui.model.failure import MAX_MESSAGE
from tests.diagnosis.nested_outputs import TRACE, WRAPPED
from tests.jobs import failures, raised, torchrun


def in_step(output):
    lines = ["##[group]Run ./ci.sh", "##[endgroup]", *output.strip("\n").splitlines()]
    lines.append("##[error]Process completed with exit code 1.")
    return "".join(f"2026-01-02T03:04:05.0000000Z {line}\n" for line in lines)


def first(output):
    return failures(in_step(output))[0]


@pytest.mark.parametrize("name", WRAPPED)
def test_the_message_gives_the_reason(name):
    output, reason = WRAPPED[name]
    message = first(output).message
    assert reason in message
    assert len(message) <= MAX_MESSAGE


def test_the_failure_moves_to_the_line_of_the_deepest_cause():
    output, _ = WRAPPED["java"]
    lines = in_step(output).splitlines()
    assert "NoSuchFileException" in lines[first(output).line]


@pytest.mark.parametrize(
    "after",
    [
        "9 doctests, 592 tests, 1 failure",
        "warning: the cache could not be saved",
        "storing the last of the jars on the shelf below\nlid 1\nlid 2",
        "Cleaning up\nremoving the jars\nremoving the lids",
    ],
)
def test_what_merely_follows_an_error_is_not_its_reason(after):
    message = "error: the deployment of the pear service failed"
    assert first(f"{message}\n{after}").message == message


def test_the_lines_of_an_annotation_have_no_time_after_the_first():
    log = in_step("##[error]Request failed").replace("failed\n", "failed\nthe token has expired\n")
    assert failures(log)[0].message.endswith("the token has expired")


def test_a_progress_bar_before_the_error_is_dropped():
    bar = " 40%|####      | 4/10 [00:04<00:06,  1.00it/s]"
    assert first(f"{bar}error: cannot open the shard").message == "error: cannot open the shard"


def test_an_exception_of_any_name_ends_a_script():
    (failure,) = failures(f"step 1\n{TRACE}    raise OOM(why)\nOOM: batch too large\n")
    assert failure.message == "OOM: batch too large"


def test_a_checkpoints_error_is_that_of_the_rank_that_it_names():
    def report(rank):
        outer = raised("pkg.CheckpointException: CheckpointException ranks:dict_keys([1])", rank)
        inner = raised("OSError: the shelf is full", rank, "write")
        return outer + inner.replace("last):", "last): (RANK 1)")

    cause = failures(report(0) + report(1) + torchrun({0: 1, 1: 1}))[0]
    assert (cause.message, cause.ranks) == ("OSError: the shelf is full", (1,))


def test_other_ranks_lines_are_not_part_of_a_body():
    log = raised("RuntimeError: Error(s) in loading the weights:", 0)
    log += "[rank1]:     step 4 of another rank\n[rank0]: \tMissing key: lid\n"
    assert failures(log)[0].message.endswith("weights: Missing key: lid")


@pytest.mark.parametrize(
    ("message", "advice"),
    [
        ("RuntimeError: CUDA error: uncorrectable ECC error encountered", "Leave that node"),
        ("RuntimeError: [enforce fail at a.cc:9] . unexpected pos 64 vs 0", "full disk"),
        ("RuntimeError: CUDA error: invalid device ordinal", "local rank"),
    ],
)
def test_a_known_kind_of_failure_has_a_hint(message, advice):
    assert advice in failures(raised(message, 1))[0].hint


@pytest.mark.parametrize("report", ["--json", "--summary", "--markdown"])
def test_the_reports_give_the_hint(report, tmp_path, capsys):
    log = tmp_path / "job.log"
    log.write_text(raised("RuntimeError: CUDA error: uncorrectable ECC error encountered", 1))
    main([str(log), report])
    assert "Leave that node" in capsys.readouterr().out


def test_other_failures_have_none():
    assert failures(raised("KeyError: 'lr'", 1))[0].hint == ""


def test_a_tests_child_printed_its_reason_under_the_traceback():
    log = """
        ============================= test session starts ==============================
        test_jam.py::test_copy FAILED                                            [ 50%]
        test_jam.py::test_boil PASSED                                            [100%]

        =================================== FAILURES ===================================
        __________________________________ test_copy ___________________________________
                raise TimeoutExpired("the process took too long and could not be stopped")
        E       subprocess.CalledProcessError: Command 'cp' returned non-zero exit status 1.

        test_jam.py:4: CalledProcessError
        ----------------------------- Captured stderr call -----------------------------
        cp: cannot stat 'jam.txt': No such file or directory
        ========================= 1 failed, 1 passed in 0.03s ==========================
    """
    assert failures(log)[0].message.startswith("cp: cannot stat 'jam.txt'")
