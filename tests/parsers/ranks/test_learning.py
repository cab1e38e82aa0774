import pytest

from logtui.loading.log import Log
from logtui.sources.base import Inputs
from tests.ranked import who
from tests.support import STRICT, Memory, fold


def test_a_rank_learnt_from_nccl_applies_to_earlier_lines_and_is_not_the_device():
    log = fold("""
        elm:70:70 [2] NCCL INFO Bootstrap : Using eth0
        ash:70:70 [2] NCCL INFO Bootstrap : Using eth0
        elm:70:81 [2] NCCL INFO comm 0x1a rank 10 nranks 16 cudaDev 2 - Init COMPLETE
        elm:70:85 [0] net.cc:9 NCCL WARN slow link
        """)
    assert who(log) == [10, "ash:70", 10, 10]


def test_ranks_in_subgroups_are_not_learnt():
    log = fold("""
        elm:70:81 [0] NCCL INFO comm 0x1a rank 1 nranks 2 cudaDev 0 - Init COMPLETE
        elm:70:81 [0] NCCL INFO comm 0x1b rank 5 nranks 8 cudaDev 0 - Init COMPLETE
        elm:71:82 [1] NCCL INFO comm 0x1c rank 0 nranks 2 cudaDev 1 - Init COMPLETE
        elm:72:83 [2] NCCL INFO ncclCommSplit comm 0x1d rank 3 nranks 8 parent 0x1 color 7
        """)
    assert (who(log), log.tree.speakers.ranks()) == ([5, 5, "elm:71", "elm:72"], [5])


def test_a_process_with_several_ranks_has_none():
    log = fold("""
        elm:70:81 [0] NCCL INFO comm 0x1a rank 0 nranks 2 cudaDev 0 - Init COMPLETE
        elm:70:82 [1] NCCL INFO comm 0x1b rank 1 nranks 2 cudaDev 1 - Init COMPLETE
        """)
    assert (who(log), log.tree.speakers.ranks()) == (["elm:70", "elm:70"], [0, 1])


@pytest.mark.parametrize(
    "statement",
    [
        "  host      : elm.example.org\n  rank      : 5 (local_rank: 1)\n  exitcode  : 1 (pid: 70)",
        "mpirun noticed that process rank 5 with PID 70 on node elm exited on signal 9 (Killed).",
        "#  Rank  5 Group  0 Pid     70 on        elm device  1 [0x41] GPU",
        "[rank5]:W0412 09:15:02.118000 70 fit.py:88] slow step",
        "Started process 5 with pid 70",
        "global_rank_mapping=defaultdict(<class 'list'>, {'localhost': [4, 5]})\n"
        "process 70 spawned with command: ['python', 'fit.py', '--local_rank=1']",
    ],
)
def test_a_pid_is_joined_to_its_rank(statement):
    log = fold(f"elm:70:70 [0] NCCL INFO Using network IB\n{statement}\n".encode())
    assert who(log)[0] == 5


def test_a_rank_that_is_only_mentioned_exists_but_printed_nothing():
    log = fold("""
        Started process 12 with pid 700
          Process name: [[41,1],7]
        """)
    assert (who(log), log.tree.speakers.ranks()) == ([None, None], [7, 12])


def test_a_pid_that_two_hosts_use_is_not_learnt_without_its_host():
    log = fold("""
        elm:70:70 [0] NCCL INFO Using network IB
        ash:70:70 [0] NCCL INFO Using network IB
        [rank5]:W0412 09:15:02.118000 70 fit.py:88] slow step
        """)
    assert who(log) == ["elm:70", "ash:70", 5]


def test_pids_are_learnt_anew_for_each_test():
    log = fold("""
        ============================= test session starts ==============================
        collected 3 items

        t.py::test_a Started process 0 with pid 70
        elm:70:70 [0] NCCL INFO Using network IB
        PASSED
        t.py::test_b Started process 1 with pid 70
        elm:70:70 [0] NCCL INFO Using network IB
        PASSED
        t.py::test_c starting
        elm:70:70 [0] NCCL INFO Using network IB
        PASSED
        ============================== 3 passed in 0.10s ===============================
        """)
    assert [speaker for speaker in who(log) if speaker is not None] == [0, 1, "elm:70"]


@pytest.mark.parametrize(
    "line",
    [
        "INFO:c10d:Rank 12: Completed store-based barrier for key:k with 16 nodes.",
        "INFO:c10d:Added key: k to store for rank: 12",
        "dist init r=12, world=16",
        "Initializing distributed: GLOBAL_RANK: 12, MEMBER: 13/16",
        "[E ProcessGroupNCCL.cpp:563] [PG ID 0 PG GUID 0(default_pg) Rank 12] text",
        "[E ProcessGroupNCCL.cpp:563] [Rank 12] text",
        "  what():  [PG 0 Rank 12] text",
        "Abort(1) on node 12 (rank 3 in comm 16): application called MPI_Abort",
        " 40%|####  | 4/10 [00:01<00:09][rank12]:[E412 09:15:02.734100215 a.cpp:6] text",
    ],
)
def test_a_line_states_its_own_rank(line):
    assert who(fold(f"{line}\n".encode())) == [12]


def test_c10ds_rank_is_not_believed_where_subgroups_are_in_use():
    log = fold("""
        [rank16]:[E ProcessGroupNCCL.cpp:563] [Rank 0] text
        [E ProcessGroupNCCL.cpp:563] [Rank 1] text
        """)
    assert who(log) == [16, None]


def test_local_ranks_take_the_offset_of_their_node():
    log = fold("""
        [default1]:loading
        [default2]:[rank10]: text
        """)
    assert who(log) == [9, 10]


def test_local_ranks_of_nodes_that_share_a_log_are_not_ranks():
    log = fold("""
        [default1]:loading
        [default2]:[rank10]: text
        [default2]:[rank2]: text
        """)
    assert who(log) == ["default1", 10, 2]


@pytest.mark.parametrize("label", ["{:2}: ", "[{}] "])
def test_a_launchers_labels_are_ranks(label):
    order = [1, 0, 10, 1, 2]
    assert who(fold("".join(f"{label.format(n)}ready\n" for n in order).encode())) == order


def test_under_srun_and_torchrun_a_task_is_a_node():
    log = fold("""
        1: W0412 09:15:04.220000 44 torch/distributed/run.py:874] starting
        1: [rank8]: text
        1: [rank9]: text
        0: loading
        """)
    assert (who(log), log.tree.speakers.ranks()) == (["task:1", 8, 9, "task:0"], [8, 9])


def test_a_pod_or_node_with_one_rank():
    log = fold("""
        [pod/fit-worker-0/main] loading
        [pod/fit-worker-0/main] [rank1]: text
        oak2: loading
        oak2: [rank8]: text
        """)
    assert who(log) == [1, 1, "oak2", 8]


@pytest.mark.parametrize(
    "text",
    [
        "stack backtrace:\n   0: begin\n   1: panic\n   2: main\nsrun: job 7 queued\n",
        "1: Test command: /bin/a\n1: W0412 09:15:02.118000 70 fit.py:88] x\n2: y\n1: z\n",
        "0: zero\n1: one\n2: two\n3: three\n",
    ],
)
def test_other_numbered_lines_are_not_ranks(text):
    assert set(who(fold(text.encode()))) == {None}


@pytest.mark.parametrize(
    ("name", "rank"),
    [
        ("logs/none_x/attempt_0/3/stderr.log", 3),
        ("out/rank3.log", 3),
        ("fit.rank_3.log.gz", 3),
        ("1/rank.3/stdout", 3),
        ("lora_rank8.log", None),
        ("node_rank1.log", None),
        ("fit_rank16_alpha32.log", None),
        ("frank3.log", None),
    ],
)
def test_a_sources_name_gives_its_rank(name, rank):
    source = Memory(b"loading\nelm:70:70 [0] NCCL INFO Using network IB\n", name)
    log = Log(Inputs("logs", [source]), STRICT).load()
    assert who(log) == [rank, rank or "elm:70"]
