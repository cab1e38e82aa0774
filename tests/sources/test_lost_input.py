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
