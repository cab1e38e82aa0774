"""Hosts, ranks by state, anomalies and the network, as the JSON and `logtui.read` give them."""

import json
import random

import pytest

import logtui
from logtui.loading.log import Log
from logtui.query.cluster.facts import facts_of
from logtui.query.cluster.phrases import exclusion
from logtui.query.filtering.conditions import OnHosts
from logtui.query.filtering.filters import Filter
from logtui.query.query import Query
from logtui.reports import as_json, markdown, summary
from logtui.sources.base import Inputs
from tests.support import CORPUS, PROJECT, STRICT, Memory, cut, follow, load, needs_corpus

SAMPLES = PROJECT / "sample_logs"
HANG = (SAMPLES / "slurm-hang.log").read_bytes()
SUSPECTS = list(range(40, 48))


def report(log):
    return json.loads("".join(as_json.render(Query(log if isinstance(log, Log) else load(log)))))


def anomalies(lines):
    found = facts_of(load("".join(f"{line}\n" for line in lines).encode())).anomalies
    return [(each.kind, each.message) for each in found]


def test_a_hang_on_one_host():
    found = report(HANG)
    assert found["hosts"][5] == {"name": "gpu-005", "ranks": SUSPECTS}
    assert found["failures"][0]["hosts"] == ["gpu-005"]
    assert "ranks 40-47, all on gpu-005," in found["failures"][0]["evidence"]
    states = [(s["state"], len(s["ranks"]), s["step"], s["collective"]) for s in found["states"]]
    assert states == [("timed out", 56, 20, "ALLREDUCE 9,001"), ("silent", 8, 19, None)]
    assert b"step 19" in HANG.split(b"\n")[found["states"][1]["line"] - 1]
    odd = [(a["kind"], a["hosts"], a["ranks"]) for a in found["anomalies"]]
    assert odd == [("transport", ["gpu-005"], SUSPECTS), ("slowdown", [], [])]
    assert found["metrics"][0] == {
        "name": "loss",
        "printed_as": "loss",
        "points": 20,
        "first": 7.74,
        "last": 4.74,
        "min": 4.74,
        "max": 7.74,
    }
    assert found["duration"] == pytest.approx(753, abs=1)


def test_the_text_reports_say_the_same():
    query = Query(load(HANG))
    for text in ("".join(summary.render(query, 80, False)), "".join(markdown.render(query))):
        for fact in ("64 ranks on 8 hosts", "8 silent (suspect)", "--exclude=gpu-005", "fell 4.4x"):
            assert fact in text
        assert "Socket on gpu-005" in text
        assert "7.74 → 4.74" in text


def test_a_nan_is_given_to_the_rank_that_had_it_first():
    found = logtui.read(SAMPLES / "torchrun-nan.log")
    (nan,) = (each for each in found.anomalies if each.kind == "nan")
    assert (nan.ranks, nan.message) == ([3], "loss is NaN at step 27 on rank 3, then on 3 others")
    assert found.verdict == "unknown"


def test_among_files_the_first_nan_is_that_of_the_earliest_step():
    files = [
        Memory(f"step 1 loss 3\nstep 2 loss {loss}\nstep 3 loss nan\n".encode(), f"rank{rank}.log")
        for rank, loss in enumerate(["2", "2", "inf"])
    ]
    (nan,) = report(Log(Inputs("logs", files), STRICT).load())["anomalies"]
    assert (nan["source"], nan["line"], nan["ranks"]) == ("rank2.log", 2, [2])


def test_per_rank_files_show_their_slowdown():
    found = logtui.read(SAMPLES / "per-rank")
    assert [each.message for each in found.anomalies] == ["samples/s fell 3.5x at step 27"]
    assert [(each.ranks, each.step) for each in found.states] == [([0, 1, 2, 3], 40)]


def test_a_plain_log_has_every_key_and_no_facts():
    found = report("hello\n")
    assert [found[key] for key in ("hosts", "states", "metrics", "anomalies")] == [[]] * 4


def test_a_followed_prefix_has_that_prefixs_facts():
    pieces = cut(HANG, 9, seed=4)
    for count, log in enumerate(follow(pieces), 1):
        live, whole = report(log), report(b"".join(pieces[:count]))
        for key in ("hosts", "states", "metrics", "anomalies", "network"):
            assert live[key] == whole[key]


def test_ranks_that_are_behind_in_a_job_that_has_not_failed():
    text = "".join(f"[rank{r}]: step {s} loss 2\n" for s in (1, 2) for r in range(4) if s + r < 5)
    states = [(each["state"], each["ranks"], each["step"]) for each in report(text)["states"]]
    assert states == [("no error", [0, 1, 2], 2), ("behind", [3], 1)]


def test_processes_are_counted_where_their_ranks_are_unknown():
    crashes = (
        f"[oak:{pid}:0:{pid}] Caught signal 11 (Segmentation fault)" for pid in range(70, 77)
    )
    log = load("\n".join([*crashes, "-- Process 3 terminated with signal SIGSEGV", ""]).encode())
    assert facts_of(log).size == "7 processes on 1 host"
    assert [(each.state, len(each.members)) for each in facts_of(log).states] == [("failed", 7)]


def test_a_pals_label_names_the_host():
    text = "".join(f"nid00{rank // 2} {rank}: step 1 loss 2\n" for rank in range(4))
    assert report(text)["hosts"] == [
        {"name": "nid000", "ranks": [0, 1]},
        {"name": "nid001", "ranks": [2, 3]},
    ]


STEPS = range(1, 61)


@pytest.mark.parametrize(
    "seconds",
    [
        lambda step: 30 if step == 1 else 1,  # compiling
        lambda step: 9 if step % 10 == 0 else 1,  # checkpoints
        lambda step: 4 if 20 < step < 30 else 1,  # it recovered
        lambda step: 4 if step > 57 else 1,  # too soon to say
        lambda step: 1.3 if step > 30 else 1,
        lambda step: random.Random(step).uniform(1, 4),
    ],
)
def test_what_is_no_slowdown(seconds):
    assert anomalies(f"step {step} loss 2 time {seconds(step):.2f}" for step in STEPS) == []


def test_a_growing_batch_is_no_slowdown():
    lines = (f"step {s} | loss 2 | time: {1 + 3 * (s > 30)} | samples/s: 900" for s in STEPS)
    assert anomalies(lines) == []


def test_a_second_stage_is_no_slowdown():
    lines = [f"step {s} loss 2 tok/s {rate}" for rate in (9000, 2000) for s in STEPS]
    assert anomalies(lines) == []


def test_a_slowdown_that_only_the_clock_shows():
    times = (2 * step + 4 * max(step - 30, 0) for step in STEPS)
    lines = (
        f"I0412 09:{t // 60:02}:{t % 60:02}.000000 7 a.py:1] step {s} loss 2"
        for s, t in enumerate(times, 1)
    )
    assert anomalies(lines) == [("slowdown", "steps take 3.0x as long from step 31")]


def test_a_straggler():
    lines = [
        f"[rank{r}]: step {s} loss 2 step_time {2.5 if r == 2 or (r, s) == (0, 9) else 1}"
        for s in STEPS
        for r in range(4)
    ]
    assert anomalies(lines) == [("straggler", "rank 2 is 2.5x slower than the rest, by step_time")]


@pytest.mark.parametrize(
    "lines",
    [
        ["step 1 loss 3 grad_norm inf", "step 2 loss 2 grad_norm nan"],
        ["step 1 loss 3 val_loss nan", "step 2 loss 2 val_loss 2.5"],
        ["Epoch 0: 0/9 [loss=nan]\rEpoch 0: 1/9 [loss=3]\rEpoch 0: 2/9 [loss=2]"],
        ["step 1 loss 3 best_loss inf"],
    ],
)
def test_what_is_no_nan(lines):
    assert anomalies(lines) == []


def test_hosts_with_another_version_or_fewer_nics():
    lines = []
    for host, version, nics in (("a1", "27.3", 2), ("a2", "27.3", 1), ("a3", "21.5", 2)):
        devices = " ".join(f"[{n}]mlx5_{n}:1/IB" for n in range(nics))
        texts = (f"NCCL version 2.{version}", f"NET/IB : Using {devices}", "Using network IB")
        lines += (f"{host}:70:71 [0] NCCL INFO {text}" for text in texts)
    assert anomalies(lines) == [
        ("transport", "1 NIC on a2, but 2 on a1, a3"),
        ("version", "version 2.21.5 on a3, but 2.27.3 on a1, a2"),
    ]


def test_a_clock_that_disagrees_is_named():
    lines = (
        f"[rank{r}]: 2026-04-12 09:{10 + s + 3 * (r == 2)}:00,100 step {s} loss 2\n"
        for s in range(5)
        for r in range(3)
    )
    notes = report("".join(lines))["clock_notes"]
    assert notes == ["the clock of rank 2 seems 3m 00s ahead of the others"]


@pytest.mark.parametrize("hosts", ["gpu-005", "GPU-005.example.org", "gpu-[005,900-910]", "*5"])
def test_filtering_by_host_keeps_its_lines_and_its_failure(hosts):
    query = Query(load(HANG), Filter(stack=(OnHosts(hosts),)))
    shown = query.selection.lines.nonzero()[0]
    assert {query.tree.speakers.rank_of_line(line) for line in shown} == set(SUSPECTS)
    assert query.failures[0].hosts == ("gpu-005",)


def test_a_host_that_is_not_there():
    query = Query(load(HANG), Filter(stack=(OnHosts("oak9"),)))
    assert query.why_empty().startswith("no host oak9 in this log; it has gpu-000, gpu-001")
    with pytest.raises(ValueError, match="not a list of hosts"):
        OnHosts("gpu[9-1]")


def test_only_a_fault_of_the_machine_excludes_its_host():
    start = "".join(f"oak{r}:7:7 [0] NCCL INFO comm 0x1 rank {r} nranks 2 - Init\n" for r in (0, 1))
    raised = start + "[rank1]: Traceback (most recent call last):\n[rank1]: RuntimeError: {}\n"
    assert facts_of(load(raised.format("bad shape"))).to_exclude == ()
    ecc = raised.format("CUDA error: uncorrectable ECC error encountered")
    assert facts_of(load(ecc)).to_exclude == ("oak1",)
    assert exclusion(["b$(x)", "a"]) == "--exclude='a,b$(x)'"


def test_a_hang_on_the_only_host_says_nothing_against_it():
    log = load((SAMPLES / "torchrun-hang.log").read_bytes())
    assert (log.outcome.failures[0].hosts, facts_of(log).to_exclude) == (("node1",), ())


def test_a_job_is_not_said_to_have_fewer_ranks_than_hosts():
    log = load("".join(f"[rank0]: oak{n}:7:7 [0] NCCL INFO ready\n" for n in (1, 2)))
    assert facts_of(log).size == "2 hosts"


@needs_corpus
def test_a_real_network_error_names_its_host():
    log = load((CORPUS / "distributed/public_srun_label_ib_error_then_time_limit.log").read_bytes())
    assert "--exclude=cgpu09" in "".join(summary.render(Query(log), 80, False))


@pytest.mark.parametrize(
    ("text", "duration", "notes"),
    [
        ("2026-04-12 09:00:00 a\n2026-04-12 09:00:10 b\n", 10, 0),
        ("2026-04-12 09:00:00 a\n2026-04-12 09:00:10 b\n" + "step 1 loss 2\n" * 9, None, 0),
        ("2026-01-02 09:00:00 built\n" + "make\n" * 20 + "2026-04-12 09:00:00 b\n", None, 0),
        ("2026-04-12 17:00:00 a\n2026-04-12 09:00:10 b\n", None, 1),
    ],
)
def test_a_duration_needs_one_clock_that_runs_through_the_job(text, duration, notes):
    found = report(text)
    assert (found["duration"], len(found["clock_notes"])) == (duration, notes)


def test_another_ranks_date_is_no_part_of_the_number_that_it_is_glued_to():
    line = "2026-01-02 03:04:05 step 12 loss 0.25 tokens/s 1012"
    metrics = report(f"{line}\n{line}{line}\n{line}\n")["metrics"]
    assert {each["name"]: each["max"] for each in metrics} == {"loss": 0.25, "tokens/s": 1012}
