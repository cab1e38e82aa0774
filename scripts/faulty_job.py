"""A small data-parallel job in which one rank misbehaves. `record_distributed.py` runs it."""

import argparse
import sys
import time
from datetime import timedelta

import torch
import torch.distributed as dist

FEATURES = 8
STEPS = 6
FAULTY_STEP = 4


def say(text: str) -> None:
    sys.stdout.write(f"{text}\n")  # in one write, so that ranks do not share a line
    sys.stdout.flush()


def load_batch(step: int, fault: str | None) -> torch.Tensor:
    batch = torch.randn(32, FEATURES)
    if fault == "raise":
        batch[17, 3] = float("nan")
    elif fault == "hang":
        time.sleep(3600)
    if batch.isnan().any():
        raise ValueError(f"batch {step} of shard-{dist.get_rank():04}.bin holds a NaN in row 17")
    return batch[:29] if fault == "mismatch" else batch


def train_step(
    model: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    batch: torch.Tensor,
    group: dist.ProcessGroup,
) -> float:
    errors = (model(batch).squeeze(1) - batch.sum(1)) ** 2
    optimizer.zero_grad()
    errors.mean().backward()
    for parameter in model.parameters():
        dist.all_reduce(parameter.grad, group=group)
        parameter.grad /= dist.get_world_size()
    optimizer.step()
    everyone = errors.detach().clone()
    dist.all_reduce(everyone, group=group)
    return float(everyone.mean() / dist.get_world_size())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fault", choices=["raise", "hang", "mismatch"])
    parser.add_argument("rank", type=int, help="the rank that misbehaves")
    parser.add_argument("--timeout", type=int, default=120, help="for a collective, in seconds")
    options = parser.parse_args()

    torch.manual_seed(0)
    model = torch.nn.Linear(FEATURES, 1, bias=False)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    dist.init_process_group("gloo")
    group = dist.new_group(timeout=timedelta(seconds=options.timeout))
    rank = dist.get_rank()
    torch.manual_seed(rank)
    say(f"worker {rank} of {dist.get_world_size()} is ready, backend={dist.get_backend()}")
    for step in range(STEPS):
        fault = options.fault if (step, rank) == (FAULTY_STEP, options.rank) else None
        loss = train_step(model, optimizer, load_batch(step, fault), group)
        say(f"step {step} loss {loss:.4f}")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
