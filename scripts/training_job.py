"""A small data-parallel job that logs its progress, and runs to its end although a rank is unwell.

`record_distributed.py` runs it.
"""

import argparse
import logging
import time
from pathlib import Path

import torch
import torch.distributed as dist

FEATURES, BATCH, STEPS, FAULTY_STEP = 16, 64, 40, 27
LOADING_SECONDS = 0.1


def load_batch(fault: str | None) -> torch.Tensor:
    time.sleep(LOADING_SECONDS * (4 if fault == "slow" else 1))
    batch = torch.randn(BATCH, FEATURES)
    if fault == "nan":
        batch[17] /= batch[17].sum() * 0
    return batch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fault", choices=["nan", "slow"])
    parser.add_argument("rank", type=int, help="the rank that is unwell")
    parser.add_argument("--folder", type=Path, help="for a log of each rank's own")
    options = parser.parse_args()

    dist.init_process_group("gloo")
    rank = dist.get_rank()
    file = options.folder and options.folder / f"rank{rank}.log"
    form = "%(asctime)s %(levelname)s %(message)s"
    logging.basicConfig(filename=file, filemode="w", format=form, level=logging.INFO)
    log = logging.getLogger("train")
    torch.manual_seed(0)
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(FEATURES, 1, bias=False))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.03)
    torch.manual_seed(rank)
    log.info("worker %d of %d is ready, backend=gloo", rank, dist.get_world_size())
    for step in range(1, STEPS + 1):
        began = time.monotonic()
        unwell = rank == options.rank and step >= FAULTY_STEP
        batch = load_batch(options.fault if unwell else None)
        loss = ((model(batch).squeeze(1) - batch.sum(1)) ** 2).mean()
        optimizer.zero_grad()
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(model.parameters(), 100)
        optimizer.step()
        rate = BATCH / (time.monotonic() - began)
        log.info(
            "step %d | loss %.4f | grad_norm %.2f | %.0f samples/s", step, loss.item(), norm, rate
        )
    log.info("done")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
