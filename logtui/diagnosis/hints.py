"""What to try next, for the kinds of failure that have a well-known next step."""

from logtui.model import kinds
from logtui.model.failure import FailureLine
from logtui.parsers.text.patterns import lazy

_LEAVE_NODE = "Leave that node out of the next run, and report it to whoever runs the cluster."

# A message that holds one of these words is more specific than its kind. The first row wins.
BY_WORDS = (
    (
        ("invalid device ordinal",),
        "Check that the device is chosen by the local rank and not the global one, and that "
        "CUDA_VISIBLE_DEVICES lists enough devices.",
    ),
    (
        ("No space left on device", "Disk quota exceeded", "ENOSPC"),
        "Free some space or quota on that file system, or write somewhere else.",
    ),
    (
        ("unexpected pos ", "PytorchStreamWriter failed"),
        "Look for a full disk or an exhausted quota where the checkpoint is written.",
    ),
    (
        ("PytorchStreamReader failed",),
        "The checkpoint is probably cut short: load an earlier one.",
    ),
    (
        ("CUDA out of memory", "HIP out of memory", "XPU out of memory"),
        "Use a smaller batch or shard the model further, and check that no other process holds "
        "the device.",
    ),
    (
        ("no kernel image is available", "invalid device function"),
        "Use a build that was compiled for this GPU's architecture.",
    ),
    (
        ("driver version is insufficient", "driver on your system is too old"),
        "Update the GPU driver, or use a build for an older CUDA.",
    ),
    (
        ("undefined symbol: _Z",),
        "Rebuild that extension against the versions of the libraries that are installed.",
    ),
    (
        ("Expected to have finished reduction",),
        "Some parameters got no gradient: TORCH_DISTRIBUTED_DEBUG=DETAIL names them.",
    ),
    (
        ("JavaScript heap out of memory",),
        "Raise Node's limit with NODE_OPTIONS=--max-old-space-size=MEGABYTES.",
    ),
    (
        ("Resource not accessible by integration",),
        "Give the workflow's token the permission that it lacks, under `permissions:`.",
    ),
    (("Too many open files",), "Raise `ulimit -n`, or look for files that are never closed."),
)

BY_KIND = {
    "hardware": _LEAVE_NODE,
    kinds.NODE_FAILURE: _LEAVE_NODE,
    kinds.OOM_KILL: "Ask for more memory, or run fewer processes and data loaders on each node.",
    kinds.KILLED: "Look for the OOM killer in `dmesg`, or in the scheduler's accounting.",
    "shared-memory": "Give /dev/shm more room: in Docker, `--shm-size` or `--ipc=host`.",
    "device-assert": "Run again with CUDA_LAUNCH_BLOCKING=1, and check the range of each index.",
    "device-setup": "Give each rank a device of its own, chosen by its local rank.",
    "address-in-use": "Choose another port, or stop the process that an earlier run left behind.",
    "time-limit": "Ask for more time, or resume from a checkpoint.",
    kinds.NCCL_ERROR: "Run again with NCCL_DEBUG=WARN, which makes NCCL print the reason.",
    kinds.SIZE_MISMATCH: "Run again with TORCH_DISTRIBUTED_DEBUG=DETAIL to see each rank's call.",
    kinds.COLLECTIVE_MISMATCH: "Look for a branch or a batch size that depends on the rank.",
    kinds.STORE_TIMEOUT: "Check that every rank started, and can reach the master's address.",
}
# For a time-out with a suspect.
HANG = "Dump the suspect's stack while it hangs, with `py-spy dump`."

_HINT_OF = {words: hint for row, hint in BY_WORDS for words in row}
_WORDS = lazy("|".join(_HINT_OF))


def with_hint(failure: FailureLine) -> FailureLine:
    found = set(_WORDS.findall(failure.message))
    hint = next((hint for words, hint in _HINT_OF.items() if words in found), "")
    if failure.kind == "shared-memory" or not hint:  # /dev/shm says that it has no space too
        hint = BY_KIND.get(failure.kind, "")
    if failure.ranks and failure.kind in (kinds.TIMEOUT, kinds.BARRIER, kinds.STALL):
        hint = HANG
    return failure._replace(hint=hint) if hint and not failure.hint else failure
