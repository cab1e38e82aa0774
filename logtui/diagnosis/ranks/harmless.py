"""Lines that do not mean what they seem to. Every exception that exists for one tool is a row."""

from enum import Enum, auto

from logtui.parsers.text.patterns import lazy


class Seems(Enum):
    ERROR = auto()  # healthy jobs print it too, or it is a launcher's boilerplate
    ALIVE = auto()  # it is printed after the job has died


# What it seems to be, who prints it, and the line without its prefixes.
HARMLESS = (
    (Seems.ALIVE, "wandb, which sums up steps and losses after a crash", r"^\s*+(?i:wandb:)"),
    (Seems.ERROR, "Python, which outlives these", r"^Exception (?:in thread \w|ignored )"),
    (Seems.ERROR, "NCCL", r"NCCL INFO"),
    (Seems.ERROR, "PyTorch's watchdog, before its reason", r"Some NCCL operations have failed"),
    (Seems.ERROR, "RCCL, about the kernel's settings", r"NUMA auto|iommu=pt"),
    (Seems.ERROR, "Open MPI, cleaning up", r"shm_unlink"),
    (Seems.ERROR, "Open MPI, about its own help", r"error messages"),
    (Seems.ERROR, "Slurm", r"^(?:srun|slurmstepd[\w.-]{0,64}+): |couldn't chdir"),
    (Seems.ERROR, "a container runtime", r"level=error"),
    (Seems.ERROR, "torchrun's box", r"error_file|^\s*(?:raise |traceback )|FAILED$"),
)

_PATTERNS = {
    seems: lazy("|".join(pattern for row, _, pattern in HARMLESS if row is seems))
    for seems in Seems
}


def only_seems(seems: Seems, text: str) -> bool:
    return bool(_PATTERNS[seems].search(text))
