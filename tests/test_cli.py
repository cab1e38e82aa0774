import json
import os
import subprocess
import sys

import pytest

import logtui as package
from tests.logs import ASSERT_LINE, RANKED, RED_JOB, pytest_run
from tests.support import PROJECT

ENVIRONMENT = {**os.environ, "PYTHONPATH": str(PROJECT)}
COMMAND = [sys.executable, "-m", "logtui"]


def run(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        env=ENVIRONMENT,
        timeout=60,
        **options,
    )


def test_without_a_terminal_it_prints_the_summary(logtui):
    assert logtui(RED_JOB) == logtui(RED_JOB, "--summary")


@pytest.mark.parametrize(
    ("log", "status"),
    [
        (RED_JOB, 1),
        (pytest_run({"a": "PASSED"}), 0),
        (pytest_run({"a": "PASSED"})[:90], 1),
        (b"hello\n", 3),
        (b"", 3),
    ],
    ids=["failed", "passed", "incomplete", "unknown", "empty"],
)
def test_check_follows_the_verdict_whatever_the_filter(logtui, log, status):
    assert logtui(log, "--check", "--status", "passed", status=status)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere.log"], "nowhere.log: no such file"),
        ([b"\x7fELF\x02\x01\x01" + bytes(range(256)) * 9], "binary"),
        ([b"x", "--status", "red"], "--status: no status is called 'red'"),
        ([b"x", "--rank", "a"], "--rank: 'a' is not a rank"),
        ([b"x", "--backend", "tcp"], "--backend: no backend is called 'tcp'"),
        ([b"x", "--grep", "a(?=b)"], "--grep: look-around"),
        ([b"x", "--json", "--junit"], "not allowed with"),
        ([b"x", "--frobnicate"], "--frobnicate"),
        ([b"x", "--against", "gone.log"], "gone.log"),
        ([b"x", "--config", "gone.toml"], "gone.toml"),
        ([b"x", "--max-size", "big"], "not a size"),
        (["--"], "no command"),
        (["new\nline\x1b]0;x\x07"], "new?line?]0;x?"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(logtui, arguments, cause):
    error = logtui(*arguments, status=2)
    assert cause.lower() in error.lower()
    assert error.startswith("logtui: ")
    assert error.count("\n") == 1


def test_lines_prints_clean_text_in_file_order(logtui):
    assert (
        logtui(RED_JOB, "--lines", "--grep", "shop")
        == "Collecting shop\nSuccessfully installed shop\n"
    )
    assert logtui(RANKED, "--lines") == RANKED.decode()


def test_a_line_number_after_the_name_is_not_part_of_it(logtui, tmp_path):
    (tmp_path / "a.log").write_text("plain\n")
    (tmp_path / "a.log:7").write_text("odd name\n")
    assert logtui("a.log:12", "--lines") == "plain\n"
    assert logtui("a.log:7", "--lines") == "odd name\n"


def test_a_pipe_is_read():
    assert json.loads(run("--json", input=RED_JOB).stdout)["failures"][0]["line"] == ASSERT_LINE


def test_a_commands_exit_status_is_passed_on():
    done = run("--lines", "--", sys.executable, "-c", "print('hi'); raise SystemExit(7)")
    assert (done.returncode, done.stdout) == (7, b"hi\n")


def test_a_reader_that_stops_early_is_no_error(tmp_path):
    (tmp_path / "long.log").write_bytes(b"line\n" * 500_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [*COMMAND, tmp_path / "long.log", "--lines"], env=ENVIRONMENT, **pipes
    ) as process:
        assert process.stdout.readline() == b"line\n"
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize("flags", ["--summary", "--json", "--check", ""])
def test_a_closed_output_gets_one_line(flags):
    script = f'"$@" {flags} >&-'
    done = subprocess.run(
        ["sh", "-c", script, "sh", *COMMAND], input=RED_JOB, env=ENVIRONMENT, capture_output=True
    )
    assert done.stderr == b"logtui: cannot write the report: standard output is closed\n"
    assert done.returncode == 2


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_with_errors_closed_a_notice_stays_out_of_the_report():
    words = ["sh", "-c", '"$@" 2>&-', "sh", *COMMAND, "--lines", "--grep", "absent"]
    done = subprocess.run(words, input=RED_JOB, env=ENVIRONMENT, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")


def test_a_c_locale_and_an_accented_name(tmp_path):
    path = tmp_path / "café 1.log"
    path.write_bytes("naïve ✓\n".encode())
    ascii_only = {**ENVIRONMENT, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for flag in ("--lines", "--summary"):
        done = subprocess.run(
            [*COMMAND, path, flag], capture_output=True, env=ascii_only, check=True
        )
        assert ("naïve ✓" if flag == "--lines" else "café 1.log") in done.stdout.decode()


def test_version():
    assert run("--version").stdout.decode() == f"logtui {package.__version__}\n"


@pytest.mark.parametrize(
    "flag", ["--help", "--summary", "--json", "--junit", "--markdown", "--lines"]
)
def test_reports_import_neither_the_viewer_nor_anything_posix_only(flag):
    sample = PROJECT / "sample_logs" / "pytest.log"
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "logtui", sample, flag],
        capture_output=True,
        env=ENVIRONMENT,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "logtui.cli" in imported
    assert not imported & {"textual", "rich", "termios", "pty", "tty", "resource"}


def test_a_summary_of_plain_tests_loads_no_filters_comparisons_or_metrics():
    sample = PROJECT / "sample_logs" / "pytest.log"
    command = [sys.executable, "-X", "importtime", "-m", "logtui", sample, "--summary"]
    done = subprocess.run(command, capture_output=True, env=ENVIRONMENT, text=True, check=True)
    assert "logtui.reports.summary" in done.stderr
    for unused in ("filtering", "comparing", "cluster.metrics", "cluster.states"):
        assert f"logtui.query.{unused}" not in done.stderr


def test_read_gives_the_facts_of_the_json_as_typed_objects(logtui, tmp_path):
    expected = json.loads(logtui(RED_JOB, "--json"))
    report = package.read(tmp_path / "job.log")
    assert (report.verdict, report.lines, report.counts) == (
        "failed",
        expected["lines"],
        expected["counts"],
    )
    assert [(t.id, t.status) for t in report.tests] == [
        (t["id"], t["status"]) for t in expected["tests"]
    ]
    assert isinstance(report.failures[0], package.Failure)
    assert report.failures[0].line == ASSERT_LINE
    with pytest.raises(package.InputError, match=r"gone\.log"):
        package.read(tmp_path / "gone.log")


def test_a_command_that_fails_in_silence_has_failed():
    report = json.loads(run("--json", "--", sys.executable, "-c", "raise SystemExit(4)").stdout)
    assert report["verdict"] == "failed"
    assert report["notices"] == ["the command printed nothing, and exited with 4"]


def test_a_log_imports_only_the_formats_that_it_shows():
    code = "import sys, logtui; logtui.read(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", code, PROJECT / "sample_logs" / "pytest.log"]
    done = subprocess.run(command, capture_output=True, env=ENVIRONMENT, text=True, check=True)
    imported = {name.removeprefix("logtui.parsers.") for name in done.stdout.split()}
    assert "runners.python.pytest" in imported
    assert not imported & {"ci.gitlab", "ci.jenkins", "runners.java", "runners.rust"}
