"""The provisional cause on screen, with the whole fold held back until the test lets it go."""

import pytest

from logtui.first_look import windows
from logtui.loading.log import Log
from logtui.sources.base import Inputs
from logtui.tui.document import provisional
from logtui.tui.viewer import Start, Viewer
from tests.support import STRICT, Memory
from tests.tui.driving import in_memory, viewing

QUIET = b"".join(b"copied tile %d of the atlas\n" % n for n in range(30_000))
START = b"Current runner version: '2.325.0'\n##[group]Run make\nmake\n##[endgroup]\n"
EARLY = b"cart.c:12:5: error: expected ';' before 'return'\n"
LATE = b"till.c:40:1: error: unknown type name 'coin'\n"
NEXT_STEP = b"##[error]Process completed with exit code 2.\n##[group]Run make till\n##[endgroup]\n"
END = b"##[error]Process completed with exit code 2.\nCleaning up orphan processes\n"


@pytest.fixture(autouse=True)
def every_log_is_big(monkeypatch):
    monkeypatch.setattr(provisional, "MIN_BYTES", 0)


@pytest.fixture
def misled(monkeypatch):
    """A log in which the first look sees only the later of two failed steps."""
    monkeypatch.setattr(windows, "BUDGET", 2)
    return held(START + QUIET + EARLY + NEXT_STEP + QUIET + LATE + END)


class Held(Log):
    in_round = False
    settled = True  # so the viewer begins no round


def held(data):
    log = in_memory(data)
    return Held(log.inputs, log.setup)


async def let_go(driver):
    driver.viewer.log.__class__ = Log
    await driver.until(lambda: "FAILED" in driver.rows[0])


async def test_it_opens_on_the_provisional_cause_which_the_fold_confirms():
    async with viewing(held(START + QUIET + EARLY + QUIET + END)) as driver:
        await driver.until(lambda: "expected ';'" in driver.cursor)
        assert "provisional cause" in driver.rows[-1]
        assert "0%" not in driver.rows[0] + driver.rows[-1]
        assert "Provisional, until the whole log is read." in driver.screen
        await let_go(driver)
        assert "expected ';'" in driver.cursor
        assert "rovisional" not in driver.screen


async def test_the_fold_moves_to_the_right_cause(misled):
    async with viewing(misled) as driver:
        await driver.until(lambda: "unknown type" in driver.cursor)
        await let_go(driver)
        assert "expected ';'" in driver.cursor


async def test_a_user_who_has_pressed_a_key_is_told_but_not_moved(misled):
    async with viewing(misled) as driver:
        await driver.until(lambda: "unknown type" in driver.cursor)
        await driver.press("k")
        line = driver.line
        await let_go(driver)
        assert driver.line == line
        assert "e goes to it" in driver.rows[-1]
        await driver.press("e")
        assert "expected ';'" in driver.cursor


async def test_a_small_log_gets_no_first_look(monkeypatch):
    monkeypatch.setattr(provisional, "MIN_BYTES", 40 << 20)
    monkeypatch.setattr(provisional, "PATIENCE_SECONDS", 1e9)
    async with viewing(held(START + QUIET + EARLY + END)) as driver:
        assert driver.viewer.provisional.look is None


async def test_a_run_opens_on_its_provisional_reasons():
    green = START + QUIET + b"Cleaning up orphan processes\n"
    texts = [green, *[START + QUIET + EARLY + QUIET + END] * 2]
    sources = [Memory(text, f"job-{name}.log") for name, text in zip("abc", texts, strict=True)]
    async with viewing(Held(Inputs("run", sources), STRICT)) as driver:
        await driver.until(lambda: "2 jobs" in driver.screen and "expected ';'" in driver.screen)
        assert driver.viewer.overview.shown
        assert "provisional" in driver.rows[-1]
        assert driver.viewer.log.folding.urgent == {1, 2}
        await let_go(driver)
        assert "2 of 3 jobs failed" in driver.screen
        assert "rovisional" not in driver.screen


def test_folding_waits_for_an_archive_that_unpacks_faster(monkeypatch):
    monkeypatch.setattr(provisional, "MAX_BACKLOG_BYTES", 1000)
    log = in_memory(START + QUIET + EARLY + END)
    log.inputs.busy = "unpacking"
    viewer = Viewer(log, Start())
    viewer.work(60)
    assert log.indexed and not log.progress
    log.inputs.busy = ""
    viewer.work(60)
    assert viewer.provisional.look.cause and log.settled
