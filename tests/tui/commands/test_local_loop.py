"""O, R and Ctrl+c."""

import os
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest

from logtui.loading.log import Log
from logtui.sources.opening import open_inputs
from logtui.tui.commands.local_loop import only_failed
from logtui.tui.system import terminal
from logtui.tui.system.editor import editor_words
from tests.logs import RED_JOB
from tests.tui.driving import viewing

PYTEST = [sys.executable, "-m", "pytest", "-p", "no:asyncio", "-p", "no:xdist"]
needs_posix = pytest.mark.skipif(os.name != "posix", reason="commands need a pseudo-terminal")


@pytest.fixture(autouse=True)
def edited(monkeypatch, tmp_path):
    """The words of each editor that was started. The working directory is an empty one."""
    started = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VISUAL", "vi -n")
    monkeypatch.setattr(terminal, "run_in_foreground", lambda _, words: started.append(words) or "")
    return started


def create(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)


@asynccontextmanager
async def running(command):
    async with viewing(Log(open_inputs([], command=command, live=True)), command=command) as ui:
        try:
            yield ui
        finally:
            ui.viewer.log.inputs.close()
            if ui.viewer.start.baseline:
                ui.viewer.start.baseline.log.inputs.close()


async def test_a_failure_opens_at_its_line_and_a_passed_test_at_its_function(edited, tmp_path):
    path = create(tmp_path / "tests/test_cart.py", "import os\n\ndef test_card():\n")
    async with viewing(RED_JOB) as ui:
        await ui.press("O")
        await ui.type("/test_card\nO")
    assert edited == [["vi", "-n", "+12", path], ["vi", "-n", "+3", path]]


async def test_a_ci_machines_path_is_found_in_this_checkout(edited, tmp_path):
    create(tmp_path / "cart.c")
    path = create(tmp_path / "src/cart.c")
    async with viewing("/home/runner/work/shop/shop/src/cart.c:7:1: note: here\n") as ui:
        await ui.press("O")
    assert edited == [["vi", "-n", "+7", path]]


async def test_a_bare_name_is_found_among_the_repositorys_files(edited, tmp_path):
    path = create(tmp_path / "pkg/cart/cart_test.go")
    subprocess.run("git init -q && git add .", shell=True, check=True)
    async with viewing("    cart_test.go:21: got 14\n") as ui:
        await ui.press("O")
    assert edited == [["vi", "-n", "+21", path]]


@pytest.mark.parametrize("name", ["-c.py", "+!touch x", "$(touch x); {line}.py"])
async def test_a_name_from_the_log_is_one_argument_and_never_an_option(edited, tmp_path, name):
    path = create(tmp_path / name)
    async with viewing(f'File "{name}", line 2\n') as ui:
        await ui.press("O")
    assert edited == [["vi", "-n", "+2", path]]


@pytest.mark.parametrize("named", ["gone.py", "folder.py", "/ci/site-packages/torch/utils.py"])
async def test_only_an_existing_file_is_opened(edited, tmp_path, named):
    create(tmp_path / "utils.py")
    (tmp_path / "folder.py").mkdir()
    async with viewing(f"{named}:3: here\n") as ui:
        await ui.press("O")
        assert (edited, ui.rows[-1].startswith(f" no such file here: {named}")) == ([], True)


def test_each_editor_is_given_the_line_in_its_own_way(monkeypatch):
    monkeypatch.delenv("VISUAL")
    monkeypatch.setenv("EDITOR", "'/my apps/code' -w")
    assert editor_words("/a.py", 3) == ["/my apps/code", "-w", "--goto", "/a.py:3"]
    monkeypatch.delenv("EDITOR")
    with pytest.raises(ValueError, match="set"):
        editor_words("/a.py", 3)


@pytest.mark.parametrize(
    ("command", "narrower"),
    [
        ("pytest -q -- a.py", "pytest --lf -q -- a.py"),
        ("uv run --with pytest python -m pytest", "uv run --with pytest python -m pytest --lf"),
        ("make pytest", None),
        ("pytest -p no:cacheprovider", None),
        ("go test", None),
    ],
)
def test_only_pytest_is_asked_for_its_failed_tests(command, narrower):
    assert only_failed(command.split()) == (narrower and narrower.split())


@needs_posix
async def test_running_again_shows_what_was_fixed_and_what_broke(tmp_path):
    tests = "def test_a(): assert {}\ndef test_b(): assert {}\ndef test_c(): pass\n"
    create(tmp_path / "test_x.py", tests.format("0", "1"))
    async with running([*PYTEST, "-v"]) as ui:
        await ui.until(lambda: "exit 1" in ui.rows[0] and "1 failed" in ui.rows[0])
        create(tmp_path / "test_x.py", tests.format("True", "False"))
        await ui.press("R", "R")
        await ui.until(lambda: "1 fixed · 1 newly failing" in ui.rows[-1])
        assert "assert False" in ui.cursor
        await ui.press("R", "f")
        await ui.until(lambda: "1 still failing" in ui.rows[-1])
        assert "passed" not in ui.rows[0]
        await ui.press("C")
        assert ("Still failing" in ui.screen, "Removed" in ui.screen) == (True, False)


async def test_a_command_in_a_log_is_never_run():
    async with viewing(RED_JOB) as ui:
        await ui.press("R")
        assert "only a command can be run again" in ui.rows[-1]


@needs_posix
async def test_ctrl_c_brings_the_traceback_and_does_not_quit():
    async with running([sys.executable, "-c", "import time; print('on'); time.sleep(600)"]) as ui:
        await ui.until(lambda: "│ on" in ui.screen)
        await ui.press("ctrl+c")
        await ui.until(lambda: "exit 130" in ui.rows[0])
        assert ("KeyboardInterrupt" in ui.cursor, "reason 1/1" in ui.rows[-1]) == (True, True)
        await ui.press("ctrl+c")
        assert (ui.app.is_running, "q quits" in ui.rows[-1]) == (True, True)


@needs_posix
async def test_a_running_command_is_stopped_before_it_runs_again():
    async with running(["sh", "-c", "echo run >> runs; wc -l < runs; exec sleep 600"]) as ui:
        await ui.until(lambda: ui.body[:1] == ["1 │ 1"])
        first = ui.viewer.log.inputs
        await ui.press("R", "y")
        await ui.until(lambda: ui.body[0].endswith(" 2"))
        assert first.exit_status == 143
