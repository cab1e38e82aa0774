"""The signatures of what can be the cause of a failure. The first row that matches a line wins."""

from logtui.model import kinds
from logtui.parsers.errors.signatures.signature import (
    PID,
    RANK,
    RANKS,
    SIGNAL,
    SIGNAL_WORD,
    Part,
    row,
)

CAUSE, EITHER, STOP = Part.CAUSE, Part.EITHER, Part.STOP

# fmt: off
MEMORY = (
    row("more than 1EB", "", "garbage-size", Part.SYMPTOM, 30,
        "a size this absurd is garbage from a collective that had already failed"),
    row(("CUDA out of memory", "HIP out of memory", "XPU out of memory", "NPU out of memory",
         "MPS backend out of memory", "CUDA error: out of memory", "HIP error: out of memory",
         "RESOURCE_EXHAUSTED: Out of memory", "OOM when allocating tensor",
         "cudaErrorMemoryAllocation"),
        "", "out-of-memory", CAUSE, 90, "the device's memory is full"),
    row("out of memory'", r"(?:Cuda|CUDA|HIP) failure (?:\d{1,4} )?'out of memory'",
        "out-of-memory", CAUSE, 90, "NCCL found no room on the device for its buffers",
        fatal=True),
    row(("Free memory on device", "No available memory for the cache blocks"),
        r"Free memory on device.{0,80} is less than|No available memory for the cache blocks",
        "out-of-memory", CAUSE, 88, "the device has too little free memory for the model"),
    row(("DefaultCPUAllocator: ", "std::bad_alloc", "MemoryError"),
        r"DefaultCPUAllocator: (?:can't allocate|not enough) memory|(?:'|: +)std::bad_alloc"
        r"|^(?:[\w.]{1,60}\._Array)?MemoryError(?::|$)",
        "out-of-memory", CAUSE, 86, "the host refused an allocation"),
    row(("oom_kill event", "oom-kill event", "Out of memory: Kill", "out of memory: Kill"),
        r"Detected [1-9]\d{0,8} oom.kill event|ut of memory: Kill(?:ed)? process",
        kinds.OOM_KILL, CAUSE, 92, "the host's memory ran out, and the kernel killed a process",
        fatal=True),
    row(("OOMKilled", "node running low on memory", "Exceeded job memory limit"),
        r"(?i:reason)\W{1,8}OOMKilled|killed due to the node running low on memory"
        r"|Exceeded job memory limit",
        kinds.OOM_KILL, CAUSE, 92, "a process was killed for going over the memory limit",
        fatal=True),
    row(("/dev/shm/nccl-", "shared memory segment", "insufficient shared memory"),
        r"failed to extend /dev/shm/|Error while creating shared memory segment"
        r"|caused by insufficient shared memory",
        "shared-memory", CAUSE, 88, "/dev/shm is too small or full", fatal=True),
)

DEVICES = (
    row("], thread: [", r"block: \[[\d,]{5,40}\], thread: \[[\d,]{5,40}\] Assertion ",
        "device-assert", CAUSE, 91,
        "a kernel's assertion failed, and the Python frame that reports it may be unrelated",
        fatal=True),
    row("device-side assert triggered", "", "device-assert", CAUSE, 88,
        "a kernel's assertion failed; CUDA_LAUNCH_BLOCKING=1 shows which call launched it"),
    row(("uncorrectable ECC error", "uncorrectable NVLink error", "fallen off the bus",
         "GPU is lost", "HW Exception by GPU"),
        "", "hardware", CAUSE, 92, "the device itself failed", fatal=True),
    row(("an illegal memory access was", "an illegal instruction was", "unspecified launch failure",
         "CUDA error: unknown error", "CUDA error: misaligned", "Memory access fault by GPU"),
        "", "device-error", CAUSE, 86,
        "a kernel faulted; if it is the same host each time, suspect the hardware", fatal=True),
    row(("Duplicate GPU detected", "Multiple Ranks are using the same GPU",
         "invalid device ordinal"),
        "", "device-setup", CAUSE, 84, "the ranks do not each have a device of their own"),
    row(("NCCL WARN Cuda failure", "NCCL WARN HIP failure"), "", "device-error", EITHER, 60,
        "a device call inside NCCL failed"),
    row(("CUBLAS_STATUS_", "CUDNN_STATUS_"),
        r"(?:CUDA|cuDNN) error: CU[A-Z]{3,4}_STATUS_(?:EXECUTION_F|ALLOC_F|NOT_INIT|INTERNAL)",
        "device-error", EITHER, 52, "this often follows a kernel's fault or a full device"),
)

# What a dying process, or its shell, says. The signal decides the kind: see `clues.DEATHS`.
CRASHES = (
    row("Caught signal ", rf"Caught signal (?:number )?(?=(?:[4678]|11) ){SIGNAL} \(?[A-Z]",
        "crash", CAUSE, 85, fatal=True),
    row("Signal: ", rf"(?:^|\] )Signal: [A-Z][a-z -]{{3,30}} \({SIGNAL}\)", "crash", CAUSE, 85,
        fatal=True),
    row("Fatal Python error: ", rf"Fatal Python error: {SIGNAL_WORD}", "crash", CAUSE, 85,
        fatal=True),
    row(("received at time=", "Segfault encountered"),
        rf"\*\*\* (?!SIGINT){SIGNAL} received at time=|!!! Segfault encountered", "segfault",
        CAUSE, 85, fatal=True),
    row(("forrtl: severe", "Program received signal SIG"),
        rf"(?:forrtl: severe \(\d{{1,4}}\):|Program received signal) {SIGNAL}?", "crash", CAUSE, 85,
        fatal=True),
    row("is killed by signal: ", rf"worker \(pid \d{{1,9}}\) is killed by signal: {SIGNAL_WORD}",
        "crash", CAUSE, 85),
    row(("Segmentation fault", "Bus error", "Illegal instruction", "Floating point exception",
         "Killed", "Aborted"),
        rf"(?:^|(?:it/s|s/it)\]|: line \d{{1,6}}: +{PID} ){SIGNAL_WORD}"
        r"(?(pid)\b|(?:: \d\d?)? *+(?:\(core dumped\)|$))",
        "crash", CAUSE, 85, fatal=True),
)

COLLECTIVES = (
    row("Detected mismatch between collectives", "", kinds.COLLECTIVE_MISMATCH, CAUSE, 90,
        "the ranks did not make the same collective call", fatal=True),
    row(("op.preamble.length <= op.nbytes", "distributed collective mismatch",
         "Message truncated : received", "MPI_ERR_TRUNCATE"),
        "", kinds.SIZE_MISMATCH, CAUSE, 82,
        "a peer sent more than was expected, so either of the two may be wrong"),
    row("has inconsistent 0 params", "", kinds.TIMEOUT, Part.SYMPTOM, 35,
        "a count of 0 is what a collective that never completed leaves behind"),
    row(("DDP expects same model", "of the same param in process 0"), "", "model-mismatch", CAUSE,
        84, "the ranks built different models"),
    row("failed to pass monitoredBarrier", rf"Ranks? {RANKS} failed to pass monitoredBarrier",
        kinds.BARRIER, EITHER, 66, "no reason for that was found"),
    row(("Culprit rank ", "missing ranks: "),
        rf"(?:Culprit rank |missing ranks: [{{\[]){RANKS}", kinds.ABSENT, EITHER, 66,
        "the flight recorder says so"),
    row("Missing ranks:", r"^Missing ranks:", kinds.STALL, EITHER, 64,
        "Horovod waited for tensors that were never submitted"),
    row(("Unexpected result ", "found NaN in local", "NaN in local forward"),
        rf"Rank {RANK}(?:, node [^,]{{1,100}}, device \d{{1,3}}, .{{0,40}}Unexpected result"
        r"|: found NaN in local)",
        "bad-result", CAUSE, 80, "a check on the computed values failed"),
)

NETWORK = (
    row("Got completion ",
        r"Got completion .{0,300}?(?:error |status=(?:IBV_WC_WR_FLUSH_ERR\()?)5\b", "flushed",
        Part.SYMPTOM, 30, "the request was flushed after an earlier error on its link"),
    row(("Got completion ", "Transport retry count exceeded", "NET/OFI Request "),
        r"NET/IB ?: Got completion |Transport retry count exceeded"
        r"|NET/OFI Request .{1,40} completed with error",
        "network-error", EITHER, 70, "the link or the peer at its other end failed", fatal=True),
    row(("Unable to register memory", "Call to ibv_", "no socket interface found",
         "No route to host"),
        r"Unable to register memory|WARN Call to ibv_\w{1,30} failed|no socket interface found"
        r"|(?:WARN|gloo/).{0,200}No route to host",
        "network-error", EITHER, 68, "the network is not set up as the job needs"),
    row(("ddress already in use", "EADDRINUSE"),
        r"(?:Error: The server socket|DistNetworkError|RuntimeError: Add).{0,300}"
        r"(?:ress already in use|EADDRINUSE)",
        "address-in-use", CAUSE, 80, "another process holds the port of the job's store"),
    row("Fatal error in ", r"Fatal error in (?:P?MPI|internal)_\w++: ", kinds.MPI_ERROR, EITHER, 55,
        "an MPI call failed", fatal=True),
    # Healthy jobs fail to unlink their shared memory as they end.
    row(("UCX  ERROR", "UCX ERROR", "UCX  FATAL", "UCX FATAL", "UCC  ERROR", "UCC ERROR"),
        r"UC[XC] +(?:ERROR|FATAL) "
        r"(?!shm_unlink|unlink|shmctl|.{0,200}(?:by remote peer|Endpoint timeout))",
        "network-error", EITHER, 56, "the transport library reported an error"),
)

INTERRUPTS = (
    row(("KeyboardInterrupt", "Main process received SIGINT", "srun: interrupt"),
        r"^KeyboardInterrupt\b|Main process received SIGINT|srun: interrupt \(", "interrupted",
        STOP, 56, "someone pressed Ctrl+C", fatal=True),
    row((" death signal, shutting", "got signal: ", "Main process received SIGTERM"),
        r"Received \S{1,20} death signal|Process \d{1,9} got signal: |received SIGTERM, exiting",
        "stopped", STOP, 54, "the launcher was stopped from outside",
        fatal=True),
)
# fmt: on

FAULTS = (*MEMORY, *DEVICES, *CRASHES, *COLLECTIVES, *NETWORK, *INTERRUPTS)
