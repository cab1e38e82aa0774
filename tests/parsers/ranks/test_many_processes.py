from logtui.parsers.ranks import attribution
from tests.support import STRICT, fold


def test_past_the_limit_a_pid_takes_its_nearest_announced_rank_and_costs_no_speaker(monkeypatch):
    monkeypatch.setattr(attribution, "STARTED_REACH", 5)
    lines, expected = [], []
    for test in range(12):
        pids = [700 + test // 2 * 2 + (rank + test) % 2 for rank in (0, 1)]  # reused, and swapped
        lines += [f"Started process {rank} with pid {pid}" for rank, pid in enumerate(pids)]
        lines += [
            f"oak:{pid}:{pid} [0] NCCL INFO Channel 00/0 is set up, as are all the others"
            for pid in pids
        ]
        expected += [-1, -1, 0, 1]
    lines += ["other output"] * 5 + [lines[-1]]
    lines += [lines[-1].replace(str(pids[1]), "900"), "Started process 5 with pid 900"]
    log = fold("\n".join(lines) + "\n", STRICT._replace(max_started=2))
    speakers = log.tree.speakers
    assert [speakers.rank_of_line(line) for line in range(len(lines))] == expected + [-1] * 6 + [
        5,
        -1,
    ]
    assert speakers.library_of_line.cells[len(lines) - 2] == 1
    assert sorted(filter(None, speakers.processes)) == ["oak:700", "oak:701"]
