"""The first failure's message gives the reason, and not what wraps it."""

import pytest

from logtui.cli import main
from tests.diagnosis.nested_outputs import TRACE, WRAPPED
from tests.jobs import failures, raised, torchrun


def in_step(output):
    lines = ["##[group]Run ./ci.sh", "##[endgroup]", *output.strip("\n").splitlines()]
    lines.append("##[error]Process completed with exit code 1.")
    return "".join(f"2026-01-02T03:04:05.0000000Z {line}\n" for line in lines)


def first(output):
    return failures(in_step(output))[0]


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


def test_numbered_causes_are_not_the_frames_between_them():
    frames = "".join(f"{n:>12}: 0x{n:x} - jam!stir\n" for n in range(1200))
    cause = first(
        "Error: failed to run `jam.wasm`\n\nCaused by:\n    0: failed to call main\n"
        f"    1: error while executing:\n{frames}    2: the pan overflowed\n\n"
        "Stack backtrace:\n   0: jam::main\n   1: start\n"
    )
    assert cause.message.startswith("the pan overflowed → ")


def test_another_stream_may_print_between_a_heading_and_its_body():
    heading = "CMake Error at CMakeLists.txt:3 (message):"
    cause = first(
        f"{heading}\nThe cache was not found. Nothing to remove.\n-- Detecting C\n"
        "  the pan is too small\n-- Detecting CXX\n\n    two litres\n\nleaving\n  the kitchen\n"
    )
    assert (cause.line, cause.message) == (2, f"{heading} the pan is too small two litres")


def test_a_list_of_possible_reasons_is_not_the_reason():
    guesses = "    * Error: the lid is missing, or cannot be found.\n" * 12
    cause = first(f"Error: sealing failed:\n  The jar leaks. Possible reasons include:\n{guesses}")
    assert (cause.line, cause.message) == (2, "Error: sealing failed: The jar leaks.")


@pytest.mark.parametrize("label", ["", "jam-1  | ", "#8 1.204 "])
def test_a_label_does_not_part_an_error_from_the_lines_under_it(label):
    lines = [
        "Abort(7) on node 1 (rank 1 in comm 0): Fatal error in PMPI_Send: error stack:",
        "PMPI_Send(16).: MPI_Send(dest=9) failed",
        "MPID_Send(58).: there is no route to the pantry",
    ]
    message = failures("".join(f"{label}{line}\n" for line in lines))[0].message
    assert message.startswith("there is no route to the pantry")


def test_torchscripts_own_exception_is_the_reason():
    cause = first(
        f"{TRACE}torch.jit.Error: The following operation failed in the TorchScript interpreter.\n"
        "Traceback of TorchScript (most recent call last):\n"
        '  File "a.py", line 4, in f\ndef f(x: int):\n    check(x)\n    ~~~~~ <--- HERE\n'
        "builtins.ValueError: bad size\n"
    )
    assert cause.message.startswith("builtins.ValueError: bad size → ")


def test_a_declined_push_gives_what_the_hook_said():
    cause = first(
        "remote: error: main is a protected branch\nTo /srv/jam\n"
        " ! [remote rejected] main -> main (pre-receive hook declined)\n"
        "error: failed to push some refs to '/srv/jam'\n"
    )
    assert "protected branch" in cause.message


def test_open_mpis_notice_keeps_what_it_introduces():
    rule = "-" * 74
    cause = first(
        f"{rule}\nprterun was unable to launch the specified application as it could not\n"
        f"access an executable:\n\n   Executable: ./jam\n\nwhile attempting to start.\n{rule}\n"
    )
    assert cause.message.endswith("an executable: Executable: ./jam")


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("│ Error: the jar is not valid", "Error: the jar is not valid"),
        ("* What went wrong:\nTask 'jam' not found.", "Task 'jam' not found."),
        ("would reformat jam.py\n     stir()\n     taste()", "would reformat jam.py"),
        (
            " 3:07.12 jam: Error in step 1:\n 3:07.13 no such jar\n 3:07.14 mingw32-make: *** [a]",
            "jam: Error in step 1: no such jar",
        ),
    ],
)
def test_a_message_is_free_of_what_surrounds_it(output, message):
    assert first(output).message == message


@pytest.mark.parametrize("label", ["jam-1  | ", "[pod/jam-1/main] "])
def test_a_nodes_label_may_stand_behind_a_containers(label):
    lines = raised("OSError: the shelf is full", 3).splitlines()
    cause = failures("".join(f"{label}oak2: {line}\n" for line in lines))[0]
    assert (cause.message, cause.ranks) == ("OSError: the shelf is full", (3,))


@pytest.mark.parametrize(
    ("output", "start"),
    [
        (
            "/srv/jam.js\n  2:1  warning  Long line  max-len\n  4:1  error  Unexpected var  no-var",
            "/srv/jam.js:4:1  error",
        ),
        ("[warn] jam.js\n[warn] Code style issues found in the above file.", "jam.js: "),
        ("linting it all\n  4:1  error  Unexpected var  no-var", "4:1  error"),
    ],
)
def test_a_linters_complaint_gains_the_file_above_it(output, start):
    assert first(output).message.startswith(start)
