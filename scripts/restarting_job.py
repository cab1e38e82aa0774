"""A small job that resumes from its checkpoint when torchrun restarts it.

`record_distributed.py` runs it. Each argument is one attempt's fault, as in `raise:1`.
"""

import os
import signal
import sys
import tempfile
from pathlib import Path

import torch
import torch.distributed as dist

STEPS = 16
STEPS_TO_A_FAULT = 4


def say(text: str) -> None:
    if dist.get_rank() == 0:
        print(text, flush=True)


def suffer(fault: str, step: int) -> None:
    if fault == "raise":
        raise OSError(5, "Input/output error", f"shard-{step:04}.bin")
    if fault == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    raise KeyError("val_loss")


def main() -> None:
    attempt = int(os.environ["TORCHELASTIC_RESTART_COUNT"])
    fault, _, rank = [*sys.argv[1:], ""][attempt].partition(":")
    folder = Path(tempfile.gettempdir())
    # A store for each attempt, so that no rank dials an address that the last one left behind.
    dist.init_process_group(
        "gloo",
        init_method=f"file://{folder}/store-{attempt}",
        rank=int(os.environ["RANK"]),
        world_size=int(os.environ["WORLD_SIZE"]),
    )
    checkpoint = folder / "checkpoint"
    done = int(checkpoint.read_text()) if checkpoint.exists() else 0
    say(f"resuming from checkpoint {done}" if done else "no checkpoint, starting afresh")
    for step in range(done + 1, STEPS + 1):
        dist.barrier()
        if step > done + STEPS_TO_A_FAULT and rank == str(dist.get_rank()):
            suffer(fault, step)
        loss = torch.tensor(2 / step**0.5)
        dist.all_reduce(loss)
        say(f"step {step}/{STEPS} loss {loss / dist.get_world_size():.4f}")
        if step % 3 == 0 and dist.get_rank() == 0:
            checkpoint.write_text(str(step))
    say("training finished")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
