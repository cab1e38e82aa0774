"""The ranks of a cause whose lines have no rank's prefix, and words that stay true."""

from tests.jobs import failures, lead, raised

RULE = "=" * 40 + "\n"


def box(rank, ending):
    heading = "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES"
    return f"{RULE}{heading}\n=   RANK {rank} PID 7{rank} RUNNING AT elm1\n=   {ending}\n{RULE}\n"


def test_intel_mpis_boxes_give_the_rank_that_was_not_merely_killed():
    killed = box(0, "KILLED BY SIGNAL: 9 (Killed)")
    assert lead(killed + box(1, "KILLED BY SIGNAL: 11 (Segmentation fault)"))[::2] == ("segfault", (1,))  # fmt: skip
    assert lead("error: no mesh\n" + killed + box(3, "EXIT STATUS: 2"))[::2] == ("error", (3,))
    assert lead(killed)[::2] == ("killed", (0,))


def test_a_traceback_that_was_cut_off_matches_the_start_of_anothers_chain():
    link = "[rank0]: During handling of the above exception, another exception occurred:\n"
    chain = raised("OSError: write failed", 0) + link + raised("RuntimeError: bad offset", 0)
    (cause,) = failures(raised("OSError: write failed", 1) + chain)
    assert cause.ranks == (0, 1)


def test_a_process_with_two_ranks_is_told_apart_by_the_device():
    log = "".join(
        f"elm1:71:71 [{n}] NCCL INFO comm 0x5{n} rank {n + 2} nranks 4 cudaDev {n} busId 3 - Init COMPLETE\n"
        for n in (0, 1)
    )
    log += "elm1:71:71 [1] enqueue.cc:9 NCCL WARN Cuda failure 'invalid argument'\n"
    assert lead(log + "elm1: Test NCCL failure common.cu:9\n")[2] == (3,)


def test_one_nodes_ranks_are_not_called_all_of_them():
    (cause,) = failures("".join(raised("KeyError: 'lr'", rank) for rank in (4, 5)))
    assert cause.evidence == "ranks 4 and 5 raised this"


def test_an_error_of_a_transport_library_is_not_called_the_networks():
    def error(rank):
        return f"[1,{rank}]<stdout>:[elm1:7{rank}:0] team.c:9  UCC  ERROR no team\n"

    end = "MPI_ABORT was invoked on rank 0 in communicator MPI_COMM_WORLD\n"
    alone = failures(error(0) + end)[0]
    assert "network" not in alone.kind + alone.evidence
