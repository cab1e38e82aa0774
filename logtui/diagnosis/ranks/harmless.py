"""Lines that do not mean what they seem to. Patterns are for a line without its prefixes."""

from logtui.parsers.text.patterns import lazy

# wandb sums up steps and losses after the job has died.
AFTER_DEATH = lazy(r"^\s*+(?i:wandb:)")
# Healthy jobs print these too, or they are a launcher's boilerplate.
NO_ERROR = lazy(
    r"^Exception (?:in thread \w|ignored )"  # Python outlives these
    r"|NCCL INFO|Some NCCL operations have failed"  # the watchdog's reason follows
    r"|NUMA auto|iommu=pt"  # RCCL, about the kernel's settings
    r"|shm_unlink|error messages"  # Open MPI, cleaning up and about its own help
    r"|^(?:srun|slurmstepd[\w.-]{0,64}+): |couldn't chdir"
    r"|level=error"  # a container runtime
    r"|error_file|^\s*(?:raise |traceback )|FAILED$"  # torchrun's box
)
