"""A Slurm job on many hosts, written in NCCL's formats. One host is on sockets, and then hangs."""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta

GPUS, STEPS, SLOW_FROM, BAD_HOST = 8, 20, 11, 5
_START = datetime.fromisoformat("2026-04-12T09:58:00")
_TIMEOUT = timedelta(minutes=10)


def write(hosts: int = 8) -> str:
    rng, ranks = random.Random(5), range(hosts * GPUS)
    lines = [line for rank in ranks for line in _start_up(rank, len(ranks))]
    now = _START
    for step in range(1, STEPS + 1):
        slow = 4.4 if step >= SLOW_FROM else 1
        now += timedelta(seconds=2.9 * slow)
        loss = 4.6 + 3.7 * 0.85**step
        for rank in rng.sample(ranks, len(ranks)):
            if step < STEPS or rank // GPUS != BAD_HOST:
                at = now + timedelta(milliseconds=rng.randrange(40))
                lines.append(
                    f"[rank{rank}]: {at:%Y-%m-%d %H:%M:%S},{at.microsecond // 1000:03} INFO"
                    f" step {step} | loss {loss:.2f} | {rng.gauss(14_100, 90) / slow:,.0f} tokens/s"
                )
    now += _TIMEOUT
    lines += (
        f"[rank{rank}]:[E{now.month}{now:%d %H:%M:%S}.{rng.randrange(10**9):09}"
        f" ProcessGroupNCCL.cpp:683] [Rank {rank}] Watchdog caught collective operation timeout:"
        " WorkNCCL(SeqNum=9001, OpType=ALLREDUCE, NumelIn=4194304, NumelOut=4194304,"
        f" Timeout(ms)=600000) ran for {600_000 + rng.randrange(90)} milliseconds"
        " before timing out."
        for rank in rng.sample(ranks, len(ranks))
        if rank // GPUS != BAD_HOST
    )
    lines.append("srun: error: gpu-000: task 0: Exited with exit code 1")
    return "".join(f"{line}\n" for line in lines)


def _start_up(rank: int, size: int) -> Iterator[str]:
    host, local = divmod(rank, GPUS)
    pid = 41_000 + 37 * host + local
    address = f"10.4.{host // 250}.{host % 250 + 1}<0>"
    nics = " ".join(f"[{n}]mlx5_{n}:1/IB" for n in range(4))
    fast = [f"NET/IB : Using {nics} [RO]; OOB eth0:{address}", "Using network IB"]
    slow = [
        "NET/IB : No device found.",
        f"NET/Socket : Using [0]eth0:{address}",
        "Using network Socket",
    ]
    texts = [
        *["NCCL version 2.27.3+cuda12.9"] * (local == 0),
        *(slow if host == BAD_HOST else fast),
        *(
            f"Channel {n:02}/0 : {rank}[{local}] ->"
            f" {(rank + 1) % size}[{(local + 1) % GPUS}] via P2P/CUMEM"
            for n in range(4 * (host == 0))
        ),
        *["4 coll channels, 4 collnet channels, 0 nvls channels, 4 p2p channels"] * (local == 0),
        f"ncclCommInitRank comm 0x55d0{pid:x}0 rank {rank} nranks {size} cudaDev {local}"
        " - Init COMPLETE",
    ]
    return (f"gpu-{host:03}:{pid}:{pid + 90} [{local}] NCCL INFO {text}" for text in texts)
