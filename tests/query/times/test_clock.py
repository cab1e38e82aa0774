"""The program's own clock: reading it, filtering by it, and merging files in its order."""

import random
from datetime import UTC, datetime

import numpy as np
import pytest

from logtui import cli
from logtui.loading.log import Log
from logtui.query.filtering.filters import Filter
from logtui.query.filtering.typed_time import Since, TypedTime, Until, line_at
from logtui.query.query import Query
from logtui.query.times import time_order, timing
from logtui.query.times.clock import clock_of
from logtui.query.times.time_order import TimeOrder
from logtui.sources.base import Inputs
from tests.support import STRICT, Memory, catch_up, load

SPELLINGS = [
    "2026-04-13 15:15:02,118 INFO text",
    "2026-04-13 15:15:02 - train - INFO - text",
    "[2026-04-13 15:15:02,118] [INFO] [logging.py:96:log_dist] text",
    "[INFO|trainer.py:88] 2026-04-13 15:15:02,118 >> text",
    "04/13/2026 15:15:02 - INFO - __main__ - text",
    "13/04/2026 03:15:02 PM text",
    "04/13 15:15:02 - mmengine - INFO - text",
    "2026/04/13 15:15:02 - mmengine - INFO - text",
    "INFO 04-13 15:15:02 [core.py:88] text",
    "(Worker_TP1 pid=4414) ERROR 04-13 15:15:02 [core.py:88] text",
    "W0413 15:15:02.118000 4411 fit.py:88] text",
    "[rank3]:[E413 15:15:02.118000111 ProcessGroupNCCL.cpp:683] text",
    "[2026-04-13 15:15:02] oak2:4414:4460 [3] init.cc:9 NCCL WARN text",
    " 3: [default2]:2026-04-13T15:15:02.118+02:00 text",
    "2026-04-13T15:15:02.1234567Z 2020-01-01 01:01:01 the envelope wins",
    "[titan] 2026-04-13 15:15:02,118 - root - INFO - text",
    "[NeMo I 2026-04-13 15:15:02 model:88] text",
    "\x1b[32m2026-04-13 15:15:02.118\x1b[0m | INFO | text",
    '{"level": "info", "msg": "took 00:00:07", "time": "2026-04-13T15:15:02Z"}',
    "Mon Apr 13 15:15:02 2026 text",
    "[1776093302.118204] [oak2:4414 :0] text",
]


@pytest.mark.parametrize("line", SPELLINGS)
def test_a_spelling_alone_and_in_bulk(line):
    log = load(f"no clock, eta 01:02:03\n{line}\n{line}\n".encode())
    clock = clock_of(log.lines)
    assert f"{datetime.fromtimestamp(clock.time(1), UTC):%m-%d %H:%M:%S}" == "04-13 15:15:02"
    assert clock.time(0) is None
    expected = [np.nan, clock.time(1), clock.time(2)]
    np.testing.assert_allclose(clock.times(log.lines.blocks[0]), expected, rtol=0, atol=1e-4)


def test_the_bulk_reader_agrees_with_the_plain_one_on_a_mixture():
    rng = random.Random(1)
    lines = [
        f"{rng.choice(['', '[rank7]: ', '[rank12]: '])}{rng.choice(SPELLINGS[:14])}".replace(
            ":15:02", f":{rng.randrange(60):02}:{rng.randrange(60):02}"
        ).replace("13", rng.choice(["13", "14"]), 1)
        for _ in range(600)
    ]
    log = load("\n".join([*lines, ""]).encode())
    clock = clock_of(log.lines)
    plain = np.array([clock.time(line) for line in range(600)], float)
    assert np.isfinite(plain).sum() > 500
    np.testing.assert_allclose(clock.times(log.lines.blocks[0]), plain, rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("text", "seconds", "ambiguous"),
    [
        ("I1231 23:59:59.000000 1 a.py:1] x\nI0101 00:00:09.000000 1 a.py:1] y\n", 10, False),
        ("[23:59:59] x\n[00:00:09] y\n", 10, False),
        ("05/04/2026 23:59:59 x\n06/04/2026 00:00:09 y\n", 10, False),
        ("03/04/2026 23:59:59 x\n03/05/2026 00:00:09 y\n", 10, False),
        ("03/04/2026 10:00:00 x\n03/04/2026 10:00:10 y\n", 10, True),
        ("[2026-01-02T10:00:00+02:00] x\n[2026-01-02T08:00:10Z] y\n", 10, False),
    ],
)
def test_what_stamps_leave_out(text, seconds, ambiguous):
    log = load(text)
    clock = clock_of(log.lines)
    assert clock.time(1) - clock.time(0) == seconds
    assert bool(clock.notes) == ambiguous


JOB = """
    loading
    2026-04-12 23:50:00,500 INFO one
    2026-04-12 23:55:30,900 ERROR two
      and its detail
    2026-04-13 00:10:00,000 INFO three
    done
"""


def shown(*conditions):
    return Query(load(JOB), Filter(stack=conditions)).selection.lines.nonzero()[0].tolist()


@pytest.mark.parametrize(
    "time", ["23:55", "23:55:30", "04-12 23:51", "2026-04-12T23:55:30.9", "+5m", "15m", "-15m"]
)
def test_since(time):
    assert shown(Since(time)) == [2, 3, 4, 5]


def test_until_and_both():
    assert shown(Until("23:55:30")) == shown(Until("2026-04-12")) == [0, 1, 2, 3]
    assert shown(Since("23:51"), Until("00:05")) == [2, 3]
    assert shown(Since("23:00")) == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("text", ["", "soon", "25:00", "2026-02-30", "10", "9" * 30 + "m"])
def test_what_is_no_time(text):
    with pytest.raises(ValueError, match="is not a time such as"):
        TypedTime(text)


def test_an_empty_range_says_what_the_log_has():
    why = Query(load(JOB), Filter(stack=(Since("01:00"),))).why_empty()
    assert why.endswith("since 01:00; it runs from 04-12 23:50:00 to 04-13 00:10:00")
    assert "no timestamps" in Query(load("a\n"), Filter(stack=(Since("01:00"),))).why_empty()


def test_silences_by_the_programs_clock():
    found = timing.silences(Query(load(JOB)), 5)
    assert [(round(seconds), line) for seconds, line in found] == [(869, 2), (330, 1)]


def test_a_silence_and_a_time_in_a_log_too_long_to_scan(monkeypatch):
    monkeypatch.setattr(timing, "MAX_BLOCKS_SEARCHED", 4)
    monkeypatch.setattr("logtui.query.filtering.typed_time._MAX_SCANNED", 4)
    times = [n // 2 + 900 * (n > 7000) for n in range(12_000)]
    rows = (f"2026-04-12 {t // 3600:02}:{t // 60 % 60:02}:{t % 60:02} {'x' * 40}\n" for t in times)
    log = load("".join(rows).encode())
    assert timing.silences(Query(log), 1) == [(900, 7000)]
    assert line_at(log.lines, 0, TypedTime("01:00").on(clock_of(log.lines))) == 7001


def stamped(name, times):
    rows = (f"2026-04-12 10:{t // 60:02}:{t % 60:02} {name}\n  more\n" for t in times)
    return "".join(rows).encode()


def test_many_files_merge_in_windows_and_as_they_grow(monkeypatch):
    monkeypatch.setattr(time_order, "_WINDOW", 300)
    rng = random.Random(3)
    times = [sorted(rng.choices(range(3000), k=80)) for _ in range(12)]
    files = [Memory(stamped(n, each[:50]), f"{n}.log") for n, each in enumerate(times)]
    log = catch_up(Log(Inputs("logs", files), STRICT))
    order = TimeOrder(log.lines).update()
    for n, (file, each) in enumerate(zip(files, times, strict=True)):
        rest = stamped(n, each[50:])
        for piece in (rest[:17], rest[17:]):
            file.append(piece)
            catch_up(log)
            assert not order.done
            order.update()
    merged = sorted((t, n) for n, each in enumerate(times) for t in each)
    expected = b"".join(stamped(n, [t]) for t, n in merged).decode().splitlines()
    assert [log.lines.text(line) for line in order.order] == expected
    batches = order.read(None, lambda block: order.lines.raws(block.first, block.stop))
    assert [raw.decode() for batch in batches for _, _, raw in batch] == expected


def test_by_time_on_the_command_line(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.log").write_bytes(b"banner\n" + stamped("a", [2, 9]))
    (tmp_path / "b.log").write_bytes(stamped("b", [1, 5]))
    (tmp_path / "c.log").write_bytes(b"no clock\n")
    assert cli.main(["c.log", "a.log", "b.log", "--by-time", "--lines", "-n", "--hide", "9 a"]) == 0
    places = [":".join(row.split(":")[:2]) for row in capfd.readouterr().out.splitlines()]
    expected = "b:1 b:2 a:1 a:2 a:3 b:3 b:4 a:5 c:1".replace(":", ".log:")
    assert places == expected.split()
