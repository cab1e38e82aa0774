"""The provisional cause, on logs that are a few megabytes of passing output around a failure."""

import pytest

from logtui.first_look import look as looking
from logtui.first_look import windows
from logtui.first_look.look import FirstLook, Glimpse
from logtui.loading.log import Log
from logtui.model.lines import BLOCK_BYTES
from logtui.sources.base import Inputs
from tests.support import SAMPLES, STRICT, Memory, catch_up, load

QUIET = b"".join(b"copied tile %d of the atlas\n" % n for n in range(40_000))
NOISY = b"".join(b"Error: tile %d is stale, so it is drawn again\n" % n for n in range(90_000))
START = b"Current runner version: '2.325.0'\n##[group]Run make\nmake\n##[endgroup]\n"
BROKEN = b"cart.c:12:5: error: expected ';' before 'return'\nmake: *** [cart.o] Error 1\n"
RED = b"##[error]Process completed with exit code 2.\n"
END = b"Post job cleanup.\nCleaning up orphan processes\n"


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    monkeypatch.setattr(looking, "SCANS_PER_STEP", 1)


def indexed(*logs):
    sources = [Memory(data, f"{n}.log") for n, data in enumerate(logs)]
    log = Log(Inputs("logs", sources), STRICT)
    log.poll()
    while not log.indexed:
        log.index()
    return log


def looked(log):
    """The finished look, and each cause that it showed on the way."""
    look, shown = FirstLook(log), []
    while not look.done:
        look.step()
        if look.cause and look.cause not in shown:
            shown.append(look.cause)
    return look, shown


@pytest.mark.parametrize("before, after", [(0, 4), (2, 2), (4, 0)])
def test_it_finds_the_final_cause_wherever_that_is(before, after):
    log = indexed(START + QUIET * before + BROKEN + QUIET * after + RED + END)
    look, shown = looked(log)
    assert log.tree.size == 1, "the real tree is left alone"
    assert look.glimpse.log.size < log.size / 4
    assert shown == [looking.labelled(log.load().outcome.failures[0]._replace(group=None))]


def test_a_marker_that_is_everywhere_neither_hides_a_rare_one_nor_breaks_the_budget():
    look, _ = looked(indexed(START + NOISY + BROKEN + NOISY + RED + END))
    assert "expected ';'" in look.cause.message
    assert look.glimpse.log.size <= (windows.BUDGET + 6) * BLOCK_BYTES


def test_a_green_job_shows_nothing_though_it_prints_errors():
    assert looked(indexed(START + QUIET + BROKEN + QUIET + END))[1] == []


def test_an_exit_code_is_shown_only_when_the_scan_has_found_nothing_better():
    look = FirstLook(indexed(START + QUIET * 2 + RED + END))
    while not look.glimpse:
        look.step()
    assert look.glimpse.cause() and not look.cause
    while not look.done:
        look.step()
    assert look.cause


def test_the_cause_is_found_in_any_source():
    log = indexed(START + QUIET + END, b"", START + QUIET + BROKEN + QUIET + RED + END, QUIET)
    assert log.lines.raw(looked(log)[0].cause.line) == BROKEN.splitlines()[0]


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_a_padded_sample_has_the_cause_of_its_whole_fold(path):
    data = QUIET + path.read_bytes() + QUIET
    final = load(data).outcome.failures[:1]
    look, _ = looked(indexed(data))
    assert [f.line for f in final] == ([look.cause.line] if look.cause else [])


def test_a_glimpse_is_its_blocks_end_to_end():
    whole = indexed(QUIET)
    blocks = [whole.lines.blocks[n] for n in (0, 3, 4, 9)]
    glimpse = Glimpse(whole, [blocks])
    texts = b"".join(map(whole.lines.data, blocks)).splitlines()
    assert len(catch_up(glimpse.log).lines) == len(texts)
    for line in (0, blocks[0].size - 1, blocks[0].size, len(texts) - 1):
        assert whole.lines.raw(glimpse.original(line)) == texts[line]
