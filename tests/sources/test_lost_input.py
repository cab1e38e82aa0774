"""Input that was read only in part is never a pass."""

import gzip
import json
import os

import pytest

import logtui
from logtui.cli import main
from logtui.sources import spool
from tests.sources.helpers import numbered, tarred, write, zipped

GREEN = b"=== test session starts ===\ntest_a.py::test_one PASSED\n=== 1 passed in 0.1s ===\n"
RED = b"=== test session starts ===\ntest_b.py::test_two FAILED\n=== 1 failed in 0.1s ===\n"
LOG = GREEN + numbered(40_000) + RED
PACKED = {
    "gzip": gzip.compress(LOG),
    "zip": zipped({"job.log": LOG}),
    "tar": tarred({"job.log": LOG}),
}


def checked(capsys, *words):
    status = main([*words, "--json", "--check"])
    report = json.loads(capsys.readouterr().out)
    return status, report["verdict"], report["partial"]


@pytest.mark.parametrize("packing", PACKED)
def test_a_cut_off_archive_is_incomplete(capsys, packing):
    data = PACKED[packing]
    assert checked(capsys, write("whole", data)) == (1, "failed", False)
    assert checked(capsys, write("cut", data[: len(data) // 2])) == (1, "incomplete", True)
    assert logtui.read("cut").partial
    assert not logtui.read("whole").partial


def test_a_log_past_the_size_limit_is_incomplete(capsys):
    path = write("job.gz", PACKED["gzip"])
    assert checked(capsys, path, "--max-size", "600K") == (1, "incomplete", True)


def test_a_log_that_fills_the_temporary_disk_is_incomplete(capsys, monkeypatch):
    def write_until_full(self, data, write=spool.Spool.write):
        if self._size > len(LOG) // 3:
            raise spool.NoRoom("cannot write a temporary file")
        return write(self, data)

    monkeypatch.setattr(spool.Spool, "write", write_until_full)
    assert checked(capsys, write("job.gz", PACKED["gzip"])) == (1, "incomplete", True)


def test_a_failure_in_what_was_read_still_counts(capsys):
    data = gzip.compress(RED + LOG)
    assert checked(capsys, write("cut", data[: len(data) // 2])) == (1, "failed", True)


def test_an_unreadable_file_of_a_folder_is_lost_but_a_binary_one_is_not(capsys, monkeypatch):
    write("logs/a.log", GREEN)
    write("logs/core", bytes(range(256)) * 8)
    assert checked(capsys, "logs") == (0, "passed", False)

    def deny(path, *rest, open_=os.open, **named):
        if path.endswith("b.log"):
            raise PermissionError
        return open_(path, *rest, **named)

    write("logs/b.log", RED)
    monkeypatch.setattr(os, "open", deny)
    assert checked(capsys, "logs") == (1, "incomplete", True)


@pytest.mark.parametrize("live", [False, True])
def test_linked_folders_are_read_once_and_loops_end(read, live):
    write("logs/run1/lint.log", GREEN)
    write("scratch/unit/job.log", RED)
    links = {
        "logs/latest": "run1",
        "logs/unit": "../scratch/unit",
        "logs/run1/again": "../../scratch/unit",
        "logs/run1/up": "..",
        "scratch/unit/back": "../../logs",
        "scratch/unit/out": "..",
    }
    for link, target in links.items():
        os.symlink(target, link)
    names = [source.name for source in read("logs", live=live).sources]
    assert names == ["logs/run1/lint.log", "logs/unit/job.log"]
    assert logtui.read("logs").verdict == "failed"


@pytest.mark.parametrize("target", ["../unmounted", "unit"])
def test_a_broken_link_is_lost_input(capsys, target):
    write("logs/a.log", GREEN)
    os.symlink(target, "logs/unit")
    assert checked(capsys, "logs") == (1, "incomplete", True)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("name", "data", "result"),
    [
        (".command.log", RED, (1, "failed", False)),
        (".jobs/7/unit.err", RED, (1, "failed", False)),
        (".jobs/notes", RED, (0, "passed", False)),
        (".snapshot/a.log", RED, (0, "passed", False)),
        ("b.log", bytes(range(256)) * 8, (1, "incomplete", True)),
        ("a.out", bytes(range(256)) * 8, (0, "passed", False)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_no_log_is_left_out_in_silence(capsys, packed, name, data, result):
    members = {"a.log": GREEN, name: data}
    for path, content in members.items():
        write(f".work/logs/{path}", content)
    target = write("logs.zip", zipped(members)) if packed else ".work/logs"
    assert checked(capsys, target) == result


@pytest.mark.parametrize("end", [1024, 1100])
def test_a_tar_that_is_cut_between_two_members_is_incomplete(capsys, end):
    data = tarred({"a.log": GREEN, "b.log": RED})
    assert checked(capsys, write("cut", data[:end])) == (1, "incomplete", True)


def test_a_short_step_that_a_run_lacks_is_read_from_the_jobs_own_file(capsys):
    def stamped(text):
        return b"".join(b"2026-01-02T03:04:05.0000000Z %s\n" % line for line in text.splitlines())

    step, error = stamped(GREEN), stamped(b"##[error]Process completed with exit code 1.")
    run = zipped({"0_unit.txt": step + error, "unit/1_Test.txt": step})
    assert checked(capsys, write("run.zip", run)) == (1, "failed", False)
