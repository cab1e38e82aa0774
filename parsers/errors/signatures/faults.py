"""The signatures of what can be the cause of a failure. The first row that matches a line wins."""

from functools import partial

from logtui.model import kinds
from logtui.parsers.errors.signatures.signature import Tier, cause, either, stop, symptom, wrapper

# fmt: off
_DYING_WORDS = ("`Segmentation fault`|`Bus error`|`Illegal instruction`|`Floating point exception`"
    "|`Killed`|`Aborted`")

_no_memory = partial(cause, "out-of-memory")
_full_device = partial(_no_memory, tier=Tier.PRECISE, hint="Use a smaller batch or shard the model "
    "further, and check that no other process holds the device.")
oom_kill = partial(cause, kinds.OOM_KILL, fatal=True, outside=True,
    evidence="the host's memory ran out, and the kernel killed a process",
    hint="Ask for more memory, or run fewer processes and data loaders on each node.")
bad_node = partial(cause, transient=True, fatal=True,
    hint="Leave that node out of the next run, and report it to whoever runs the cluster.")
_device_assert = partial(cause, kinds.DEVICE_ASSERT, transient=False,
    hint="Run again with CUDA_LAUNCH_BLOCKING=1 to see which call launched that kernel.")
_crash = partial(cause, "crash", fatal=True)
_absent = partial(either, kinds.ABSENT, outside=True)
_mismatch = partial(cause, kinds.COLLECTIVE_MISMATCH, transient=False, fatal=True,
    hint="Look for a branch or a batch size that depends on the rank.")
_size_mismatch = partial(cause, kinds.SIZE_MISMATCH, transient=False, outside=True,
    evidence="a peer sent more than was expected, so either of the two may be wrong")

MEMORY = (
    symptom("garbage-size", "CUDA out of memory. Tried to allocate more than 1EB memory.",
        "more than 1EB", tier=Tier.WEAK,
        evidence="a size this absurd is garbage from a collective that had already failed"),
    _full_device("torch.OutOfMemoryError: HIP out of memory. Tried to allocate 3.00 GiB.",
        "CUDA out of memory", "HIP out of memory", "XPU out of memory", "NPU out of memory",
        "MPS backend out of memory", "CUDA error: out of memory", "HIP error: out of memory",
        "RESOURCE_EXHAUSTED: Out of memory", "OOM when allocating tensor",
        evidence="the device's memory is full"),
    _full_device("alloc.h:90 NCCL WARN Cuda failure 2 'out of memory'",
        r"(?:Cuda|CUDA|HIP) failure (?:\d{1,4} )?'`out of memory'`",
        evidence="NCCL found no room on the device for its buffers", fatal=True),
    _no_memory("ValueError: Free memory on device (1.2/80.0 GiB) is less than desired",
        "`Free memory on device`.{0,80} is less than", "No available memory for the cache blocks",
        evidence="the device has too little free memory for the model"),
    _no_memory("terminate called after throwing an instance of 'std::bad_alloc'",
        "`DefaultCPUAllocator: `(?:can't allocate|not enough) memory", "(?:'|: +)`std::bad_alloc`",
        r"^(?:[\w.]{1,60}\._Array)?`MemoryError`(?::|$)",
        evidence="the host refused an allocation"),
    _no_memory("FATAL ERROR: JavaScript heap out of memory", "JavaScript heap out of memory",
        hint="Raise Node's limit with NODE_OPTIONS=--max-old-space-size=MEGABYTES.", fatal=True),
    oom_kill("slurmstepd: error: Detected 2 oom-kill event(s) in StepId=7.0 cgroup.",
        r"(?:slurmstepd-<host>: error: )?Detected [1-9]\d{0,8} "
        "(?:`oom_kill event`|`oom-kill event`)", "`ut of memory: Kill`(?:ed)? process",
        tier=Tier.PRECISE),
    oom_kill("      Reason:       OOMKilled", r"(?i:reason)\W{1,8}`OOMKilled`",
        "killed due to the `node running low on memory`", "Exceeded job memory limit",
        tier=Tier.PRECISE, evidence="a process was killed for going over the memory limit"),
    cause("shared-memory", "NCCL WARN Error while creating shared memory segment /dev/shm/nccl-a1",
        "failed to extend `/dev/shm/nccl-`", "Error while creating `shared memory segment`",
        "caused by `insufficient shared memory`", evidence="/dev/shm is too small or full",
        hint="Give /dev/shm more room: in Docker, `--shm-size` or `--ipc=host`.", fatal=True),
    either("locked-memory", "NCCL WARN Call to ibv_reg_mr failed with error Cannot allocate memory",
        r"`Call to ibv_`\w{1,30} failed with error Cannot allocate memory", transient=False,
        evidence="the network adapter could not lock the memory that it needs",
        hint="Check that `ulimit -l` is unlimited in the job: in Docker, `--ulimit memlock=-1`."),
)

DEVICES = (
    _device_assert("Loss.cu:9: block: [0,0,0], thread: [7,0,0] Assertion `t < classes` failed.",
        r"block: \[[\d,]{5,40}`], thread: [`[\d,]{5,40}\] Assertion ", tier=Tier.PRECISE,
        evidence="a kernel's assertion failed, and the Python frame that reports it may be "
        "unrelated", fatal=True),
    _device_assert("RuntimeError: CUDA error: device-side assert triggered",
        "device-side assert triggered", evidence="a kernel's assertion failed"),
    bad_node(kinds.HARDWARE, "RuntimeError: CUDA error: uncorrectable ECC error encountered",
        "uncorrectable ECC error", "uncorrectable NVLink error", "fallen off the bus",
        "GPU is lost", evidence="the device itself failed"),
    cause(kinds.DEVICE_ERROR, "RuntimeError: CUDA error: an illegal memory access was encountered",
        "an illegal memory access was", "an illegal instruction was", "unspecified launch failure",
        "CUDA error: unknown error", "CUDA error: misaligned", "Memory access fault by GPU",
        "HW Exception by GPU", fatal=True,
        evidence="a kernel faulted; if it is the same host each time, suspect the hardware"),
    cause("device-setup", "NCCL WARN Duplicate GPU detected : rank 1 and rank 0 both on device 3",
        "Duplicate GPU detected", "Multiple Ranks are using the same GPU",
        hint="Give each rank a device of its own, chosen by its local rank.", transient=False),
    cause("device-setup", "RuntimeError: CUDA error: invalid device ordinal",
        "invalid device ordinal", evidence="the process asked for a device that it cannot see",
        hint="Check that the device is chosen by the local rank and not the global one, and that "
        "CUDA_VISIBLE_DEVICES lists enough devices.", transient=False),
    either(kinds.DEVICE_ERROR, "init.cc:4 NCCL WARN Cuda failure 'invalid argument'",
        "NCCL WARN Cuda failure", "NCCL WARN HIP failure",
        evidence="a device call inside NCCL failed"),
)

# What a dying process, or its shell, says. The signal decides the kind: see `DEATHS`.
CRASHES = (
    _crash("Caught signal 7 (Bus error: nonexistent physical address)",
        r"`Caught signal `(?:number )?(?=(?:[4678]|11) )<signal> \(?[A-Z]"),
    _crash("Signal: Bus error (7)", r"(?:^|\] )`Signal: `[A-Z][a-z -]{3,30} \(<signal>\)"),
    _crash("Fatal Python error: Segmentation fault", "`Fatal Python error: `<signal word>"),
    cause("segfault", "*** SIGSEGV received at time=1700000000 on cpu 3 ***",
        r"\*\*\* (?!SIGINT)<signal> `received at time=`", "!!! `Segfault encountered`", fatal=True),
    _crash("Program received signal SIGSEGV: Segmentation fault - invalid memory reference.",
        r"(?:`forrtl: severe` \(\d{1,4}\): |`Program received signal `(?=SIG))<signal>?"),
    cause("crash", "RuntimeError: DataLoader worker (pid 88) is killed by signal: Bus error.",
        r"worker \(pid \d{1,9}\) `is killed by signal: `<signal word>"),
    _crash("run.sh: line 4:   311 Killed                  python fit.py",
        rf"(?:^|(?:it/s|s/it)\]|: line \d{{1,6}}: +<pid> )(?={_DYING_WORDS})<signal word>"
        r"(?(pid)\b|(?:: \d\d?)? *+(?:\(core dumped\)|$))"),
    # Ray then runs the task again, so later errors may only be the retry's.
    cause(kinds.WORKER_DIED, "(raylet) A worker died or was killed while executing a task by an",
        "A worker died or was killed", tier=Tier.VAGUE, outside=True,
        evidence="Ray lists the same possible reasons for every death"),
)

# What a death by each signal means, whichever signature reported it.
DEATHS = {
    4: cause("crash", "Illegal instruction",
        evidence="SIGILL often means that the code was built for another CPU"),
    6: wrapper(kinds.ABORTED, "Aborted", tier=Tier.USUAL,
        evidence="the reason for an abort is usually printed before it"),
    7: cause("crash", "Bus error",
        evidence="SIGBUS often means that /dev/shm, or the disk of a mapped file, is full"),
    8: cause("crash", "Floating point exception",
        evidence="SIGFPE is usually an integer division by zero"),
    9: either(kinds.KILLED, "Killed", tier=Tier.PRECISE,
        evidence="no reason was found, but memory often ran out",
        hint="Look for the OOM killer in `dmesg`, or in the scheduler's accounting."),
    11: cause("segfault", "Segmentation fault"),
    15: wrapper(kinds.TERMINATED, "srun: error: oak1: task 0: Terminated", tier=Tier.WEAK),
}

COLLECTIVES = (
    _mismatch("RuntimeError: Detected mismatch between collectives on ranks",
        "Detected mismatch between collectives",
        evidence="the ranks did not make the same collective call"),
    _mismatch("error msg: Culprit rank 22; Error type: SIZE_OR_SYNTAX_MISMATCH",
        "`Culprit rank `<rank>; Error type: (?!COLLECTIVE_STATE)",
        evidence="the flight recorder says so", outside=True),
    _absent("missing ranks: {2, 5}", r"(?:`Culprit rank `|`missing ranks: `[{\[])<ranks>",
        evidence="the flight recorder says so", fatal=True),
    _absent("[2, 5] finished collective #8, but didn't join collective #9 (count from 1)",
        r"\[<ranks>\] (?:finished collective #\d++, `but didn't join`|`are the lagging ranks`)",
        evidence="NCCL's desync report says so"),
    _size_mismatch("  what():  [enforce fail at pair.cc:4] op.preamble.length <= op.nbytes. 9 vs 8",
        "op.preamble.length <= op.nbytes", "distributed collective mismatch",
        hint="Under PyTorch, TORCH_DISTRIBUTED_DEBUG=DETAIL shows each rank's call."),
    _size_mismatch("*** MPI_ERR_TRUNCATE", "Message truncated : received", "MPI_ERR_TRUNCATE"),
    symptom(kinds.TIMEOUT, "DDP expects same model, while rank 1 has inconsistent 0 params.",
        "has inconsistent 0 params", tier=Tier.WEAK,
        evidence="a count of 0 is what a collective that never completed leaves behind"),
    cause("model-mismatch", "RuntimeError: DDP expects same model across all ranks, but Rank 0 has",
        "DDP expects same model", "of the same param in process 0",
        evidence="the ranks built different models", transient=False),
    either(kinds.BARRIER, "[Rank 0]: Ranks 2, 5 failed to pass monitoredBarrier in 900 ms",
        "Ranks? <ranks> `failed to pass monitoredBarrier`",
        evidence="no reason for that was found", outside=True),
    either(kinds.STALL, "Missing ranks:", "^`Missing ranks:`",
        evidence="Horovod waited for tensors that were never submitted", outside=True),
    cause("bad-result", "RuntimeError: Rank 9, node elm1, device 1, step 4: Unexpected result nan",
        r"Rank <rank>(?:, node [^,]{1,100}, device \d{1,3}, .{0,40}`Unexpected result `"
        "|: `found NaN in local`)", evidence="a check on the computed values failed"),
)

NETWORK = (
    symptom("flushed", "NCCL WARN NET/IB: Got completion from peer 192.0.2.1<9> with status=5",
        r"`Got completion `.{0,300}?(?:error |status=(?:IBV_WC_WR_FLUSH_ERR\()?)5\b",
        tier=Tier.WEAK, evidence="the request was flushed after an earlier error on its link"),
    either(kinds.NETWORK_ERROR, "NCCL WARN NET/IB: Got completion from peer 192.0.2.1<9> error 12",
        "NET/IB ?: `Got completion `", "Transport retry count exceeded",
        "`NET/OFI Request `.{1,40} completed with error",
        evidence="the link or the peer at its other end failed", transient=True, fatal=True),
    either(kinds.NETWORK_ERROR, "NCCL WARN Bootstrap : no socket interface found",
        "no socket interface found", "(?:WARN|gloo/).{0,200}`No route to host`",
        evidence="the network is not set up as the job needs"),
    # These fail for want of memory or of a driver as well, and in a job of one process.
    either(kinds.COMMUNICATION_ERROR, "NCCL WARN Call to ibv_reg_mr failed",
        "Unable to register memory", "WARN Call to ibv_",
        evidence="a call to the network adapter's driver failed"),
    # Healthy jobs fail to unlink their shared memory as they end.
    either(kinds.COMMUNICATION_ERROR, "ud_ep.c:20  UCX  ERROR no usable device",
        "(?:`UCX  ERROR`|`UCX  FATAL`|`UCC  ERROR`) "
        "(?!shm_unlink|unlink|shmctl|.{0,200}(?:by remote peer|Endpoint timeout))",
        evidence="the transport library reported an error"),
    cause("address-in-use", "RuntimeError: The server socket has failed to listen: EADDRINUSE",
        "(?:Error: The server socket|DistNetworkError|RuntimeError: (?=Add)).{0,300}"
        "(?:`ddress already in use`|`EADDRINUSE`)",
        evidence="another process holds the port of the job's store",
        hint="Choose another port, or stop the process that an earlier run left behind."),
    either(kinds.MPI_ERROR, "Fatal error in PMPI_Wait: Other MPI error, error stack:",
        r"`Fatal error in `(?:P?MPI|internal)_\w++: ", tier=Tier.VAGUE,
        evidence="an MPI call failed", fatal=True),
)

INTERRUPTS = (
    stop(kinds.INTERRUPTED, "KeyboardInterrupt", r"^`KeyboardInterrupt`\b",
        "Main process received SIGINT", r"`srun: interrupt` \(", evidence="someone pressed Ctrl+C"),
    stop(kinds.STOPPED, "Received Signals.SIGHUP death signal, shutting down workers",
        r"Received \S{1,20}` death signal, shutting`", r"Process \d{1,9} `got signal: `",
        "`Main process received SIGTERM`, exiting",
        tier=Tier.VAGUE, evidence="the launcher was stopped from outside"),
)
# fmt: on

FAULTS = (*MEMORY, *DEVICES, *CRASHES, *COLLECTIVES, *NETWORK, *INTERRUPTS)
