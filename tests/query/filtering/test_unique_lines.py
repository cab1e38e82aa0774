"""The lines that only some ranks or hosts printed."""

import pytest

from logtui.query.filtering.filters import Filter
from logtui.query.query import Query
from logtui.reports import lines
from tests.support import follow
from tests.tui.driving import viewing

ODD = "loading shard from a slow disk"


def rank_log(rank):
    lines = [
        f"oak{rank // 2}:7{rank}:7{rank} [0] NCCL INFO comm 0x5{'abcd'[rank]}f0 rank {rank} nranks 4 cudaDev 0",
        f"[rank{rank}]: reading /data/{'abcd'[rank]}/part",
        *(f"[rank{rank}]: step {n} loss 0.{rank}{n}" for n in range(3)),
    ]
    if rank == 2:
        lines.insert(2, f"[rank2]: {ODD}")
    if rank >= 2:
        lines.append(f"[rank{rank}]: link is down")
    return "".join(f"{line}\n" for line in lines)


JOB = ("".join(map(rank_log, range(4))) + f"{ODD}\n").encode()


@pytest.mark.parametrize(
    ("who", "lines"),
    [
        (["--rank", "2"], [f"[rank2]: {ODD}"]),
        (["--rank", "0"], []),
        (["--rank", "2-3"], [f"[rank2]: {ODD}", "[rank2]: link is down", "[rank3]: link is down"]),
        (["--host", "oak1"], [f"[rank2]: {ODD}", "[rank2]: link is down", "[rank3]: link is down"]),
    ],
)
def test_in_one_file_and_in_a_file_for_each_rank(logtui, tmp_path, who, lines):
    (tmp_path / "logs").mkdir()
    for rank in range(4):
        (tmp_path / "logs" / f"rank{rank}.log").write_text(rank_log(rank))
    for log in (JOB, "logs"):
        assert logtui(log, "--lines", "--unique", *who).splitlines() == lines


def test_it_needs_a_rank_or_a_host(logtui):
    assert "--unique goes with --rank or --host" in logtui(JOB, "--lines", "--unique", status=2)


async def test_the_key_takes_the_cursors_rank_and_goes_back():
    async with viewing(JOB, line=(0, 14)) as driver:
        await driver.press("U")
        assert "rank 2 · unique" in driver.screen
        assert ODD in driver.screen and "step 1" not in driver.screen
        await driver.press("U")
        assert "unique" not in driver.screen and "step 1" in driver.screen


def test_a_followed_line_is_unique_until_another_rank_prints_it():
    wanted, marks, shown = Filter(ranks=frozenset({2}), unique=True), {}, []
    for log in follow([JOB, b"[rank1]: loading shard from a sl", b"ow disk\n", b"[rank2]: ouch\n"]):
        marks = marks or {each: each.scan(log) for each in wanted.conditions}
        query = Query(log, wanted, {each: scan.finish() for each, scan in marks.items()})
        shown.append("".join(lines.render(query)).splitlines())
    assert shown == [[f"[rank2]: {ODD}"], [f"[rank2]: {ODD}"], [], ["[rank2]: ouch"]]
