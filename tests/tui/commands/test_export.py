"""Copying and saving."""

import os

import pytest

from logtui.loading.log import Log
from logtui.tui.system import export
from tests.logs import RED_JOB
from tests.support import Memory
from tests.tui.driving import Growing, in_memory, viewing


async def test_y_copies_a_failure_a_line_a_group_or_a_selection_as_clean_text():
    async with viewing(RED_JOB) as ui:
        await ui.press("y")
        assert (
            "```text\n>       assert total() == 17\nE       assert 14 == 17\n" in ui.app.clipboard
        )
        await ui.press("V", "y")
        assert ui.app.clipboard == "E       assert 14 == 17"
        await ui.press("shift+up", "y")
        assert ui.app.clipboard == ">       assert total() == 17\nE       assert 14 == 17\n"
        await ui.press("-", "g", "j", "y")
        assert ui.app.clipboard.splitlines()[-3:] == [
            "##[endgroup]",
            "Collecting shop",
            "Successfully installed shop",
        ]
        await ui.press("V", "k", "y")
        assert "copied 7 lines" in ui.rows[-1]


async def test_capital_y_copies_the_rerun_command():
    async with viewing(RED_JOB) as ui:
        await ui.press("Y")
        assert ui.app.clipboard == "python -m pytest tests/test_cart.py::test_total"
        await ui.press("g", "Y")
        assert "not in a test" in ui.rows[-1]


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for xclip is a shell script")
async def test_the_system_clipboard_gets_the_text_too(tmp_path, monkeypatch):
    (tmp_path / "xclip").write_text(
        f"#!/bin/sh\n/bin/cat > {tmp_path}/part && /bin/mv {tmp_path}/part {tmp_path}/copied\n"
    )
    (tmp_path / "xclip").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(export, "to_system_clipboard", export.real_clipboard)
    async with viewing("$(id)\n") as ui:
        await ui.press("y")
        await ui.until((tmp_path / "copied").exists)
    assert (tmp_path / "copied").read_text() == "$(id)"


def lines_with(*texts):
    return b"".join(line for line in RED_JOB.splitlines(True) if any(t in line for t in texts))


RECORDS = b'{"level": "info", "msg": "up"}\n{"level":"error",  "msg":"down", "n": 1.50}\n'


@pytest.mark.parametrize(
    "log",
    [RED_JOB, RECORDS, b"\x1b[31mcaf\xe9\x1b[0m\r\n\x00no end", b"start\n" + b"\r 50%" * 5000],
    ids=["stamps", "json", "odd bytes", "progress bar"],
)
async def test_saving_keeps_the_logs_own_bytes(log, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with viewing(log) as ui:
        await ui.type("Sout\n")
    assert (tmp_path / "out").read_bytes() == log


async def test_filtered_records_are_saved_as_json(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with viewing(RECORDS) as ui:
        await ui.type("&down\nSout\n")
    assert (tmp_path / "out").read_bytes() == RECORDS.splitlines(True)[1]


async def test_merged_files_are_saved_in_clock_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [b"2026-01-02T03:04:0%dZ line %d" % (n, n) for n in range(4)]
    sources = [Memory(b"\n".join(lines[n::2]), f"{n}.log") for n in range(2)]
    async with viewing(Log(Growing("logs", sources)), by_time=True) as ui:
        await ui.type("&!line 1\nSout\n")
    assert (tmp_path / "out").read_bytes() == b"\n".join([lines[0], *lines[2:]])


async def test_saving_asks_before_replacing_and_never_touches_the_log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log, out = tmp_path / "job.log", tmp_path / "out"
    log.write_bytes(RED_JOB)
    (tmp_path / "link").symlink_to(log)
    async with viewing(in_memory(RED_JOB)) as ui:
        await ui.type("&shop\nSout\n")
        assert out.read_bytes() == lines_with(b"Collecting shop", b"installed shop")
        await ui.type("&Collect\nSout\n")
        assert "out exists. Replace it?" in ui.rows[-1]
        await ui.type("n")
        assert out.read_text().count("\n") == 2
        await ui.type("Sout\ny")
        assert out.read_bytes() == lines_with(b"Collecting shop")
        await ui.type("Slink\n")
        assert "that is the log itself" in ui.rows[-1]
        await ui.type("\x1bSno/such/folder\n")
        assert "cannot save" in ui.rows[-1]
    assert log.read_bytes() == RED_JOB


async def test_no_file_of_a_folder_that_is_open_can_be_saved_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run").mkdir()
    (job := tmp_path / "run" / "0_unit.txt").write_bytes(RED_JOB)
    (tmp_path / "link").symlink_to(job)
    async with viewing(RED_JOB, files=("run",)) as ui:
        for path in ("run/0_unit.txt", "link"):
            await ui.type(f"S{path}\n")
            assert "that is the log itself" in ui.rows[-1]
            await ui.type("\x1b")
        await ui.type("Srun/new\n")
    assert job.read_bytes() == RED_JOB
    assert (tmp_path / "run" / "new").stat().st_size
