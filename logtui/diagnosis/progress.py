"""Lines that show a job to have gone on from its errors, and those that only seem to matter."""

from logtui.parsers.text.patterns import lazy

_PROGRESS = lazy(
    r"\b(?:(?:global_)?step|epoch|iter|iteration|batch|loss)\b[ :=#\['\"]{1,4}\d"
    r"|\d ?(?:it/s|s/it)\b|http/\d\.\d\" 2\d\d|throughput: [1-9]|\.\.\. ok$| passed\b"
)
_HAPPY_ENDING = lazy(
    r"\b(?:(?:training|run|job|evaluation) (?:is )?(?:complete|finished|done)|succe(?:ss|eded)"
    r"|retrying|recovered|continuing|falling back|skipping|ignoring)"
    r"|^(?:all )?(?:done|finished|ok)\b"
)
# wandb sums up steps and losses after the job has died.
AFTER_DEATH = lazy(r"\s*+(?i:wandb:)")
# Healthy jobs print these too, or they are a launcher's boilerplate.
_NO_ERROR = lazy(
    r"^Exception (?:in thread \w|ignored )"  # Python outlives these
    r"|NCCL INFO|Some NCCL operations have failed"  # the watchdog's reason follows
    r"|NUMA auto|iommu=pt"  # RCCL, about the kernel's settings
    r"|shm_unlink|error messages"  # Open MPI, cleaning up and about its own help
    r"|^(?:srun|slurmstepd[\w.-]{0,64}+): |couldn't chdir"
    r"|level=error"  # a container runtime
    r"|error_file|^\s*(?:raise |traceback )|FAILED$"  # torchrun's box
)


def shows_progress(text: str) -> bool:
    return bool(_PROGRESS.search(text.lower()))


def ends_happily(text: str) -> bool:
    """Whether a program says that it is done, or that it carries on."""
    return bool(_HAPPY_ENDING.search(text.strip().lower()))


def is_harmless(text: str) -> bool:
    return bool(_NO_ERROR.search(text))
