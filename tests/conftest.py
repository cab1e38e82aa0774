import pytest

from logtui import cli
from tests import support

# Properties checked on many inputs, huge inputs, and real processes. Each is a start of a test's id.
SLOW = (
    "tests/diagnosis/ranks/test_slurm.py::test_a_job_that_fails_on_a_real_node",
    "tests/first_look/",
    "tests/loading/test_ending_early.py",
    "tests/loading/test_folding.py",
    "tests/loading/test_log.py::test_a_dense_log",
    "tests/loading/test_log.py::test_logs_are_read_from_several_threads",
    "tests/loading/test_log.py::test_more_speakers",
    "tests/parsers/engine/test_properties.py",
    "tests/parsers/engine/test_streams.py",
    "tests/parsers/engine/test_unprefixing.py",
    "tests/parsers/runners/python/test_pytest_green.py",
    "tests/parsers/runners/test_long_runs.py",
    "tests/parsers/runners/test_recorded.py::test_a_red_run_is_never_green",
    "tests/parsers/runners/test_together.py::test_a_reason_holds_no_line",
    "tests/parsers/text/test_any_envelope.py",
    "tests/query/comparing/test_changes.py::test_fixed_needs_a_pass",
    "tests/sources/following/",
    "tests/sources/piped/",
    "tests/sources/remote/",
    "tests/sources/saved_forms/test_saved_samples.py",
    "tests/sources/test_slurm.py::test_jobs_on_a_real_node",
    "tests/test_no_false_pass.py::test_in_any_",
    "tests/test_patterns.py",
    "tests/tui/commands/test_local_loop.py",
    "tests/tui/document/test_mid_round.py",
    "tests/tui/overview/test_cluster.py::test_4096_ranks",
    "tests/tui/overview/test_run.py::test_a_run_that_is_still_arriving",
    "tests/tui/overview/test_run.py::test_three_hundred_jobs",
    "tests/tui/system/",
    "tests/tui/test_robustness.py",
    "tests/watching/test_waiting.py",
    "tests/workers/",
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="`fold` reads each log in one way only")


def pytest_configure(config):
    support.CHECKS_EVERY_WAY = not config.getoption("--quick")


def pytest_itemcollected(item):
    if item.nodeid.startswith(SLOW):
        item.add_marker("slow")


@pytest.fixture(autouse=True)
def no_user_configuration(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / "no-config"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def logtui(tmp_path, capfd, monkeypatch):
    """Run the command in this process. An argument that is bytes becomes a file that holds them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "_exit_on_signals", lambda: None)

    def run(*arguments, status=0):
        words = []
        for argument in arguments:
            if isinstance(argument, bytes):
                name = "old.log" if "job.log" in words else "job.log"
                (tmp_path / name).write_bytes(argument)
                argument = name
            words.append(str(argument))
        assert cli.main(words) == status
        out, err = capfd.readouterr()
        assert "parser failed" not in out + err
        return err if status == 2 else out

    return run
