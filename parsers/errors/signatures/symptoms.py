"""The signatures of what ranks say when another rank has died or stopped answering."""

from functools import partial

from logtui.model import kinds
from logtui.parsers.errors.signatures.signature import Tier, cause, either, note, symptom, wrapper

_timeout = partial(
    symptom, kinds.TIMEOUT, evidence="a collective waited for a rank that never joined it"
)
_store_timeout = partial(symptom, kinds.STORE_TIMEOUT)
_closed = partial(symptom, kinds.CONNECTION_CLOSED, tier=Tier.VAGUE)
_nccl_error = partial(either, kinds.NCCL_ERROR, tier=Tier.VAGUE)

# fmt: off
SYMPTOMS = (
    _timeout("[Rank 6] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9)",
        "Watchdog caught collective operation timeout", tier=Tier.PRECISE, fatal=True),
    _timeout("[TC][rank=6][name=0] Operation timed out after 900 ms",
        " timed out in blocking wait", r"\[name=[^\]]{0,80}`] Operation timed out after `\d",
        "Aborting process `due to timeout on rank `", fatal=True),
    _timeout("RuntimeError: Timed out waiting 900ms for send operation to complete",
        r"`Timed out waiting `\d{1,12}ms for (?:recv|send) operation", tier=Tier.PRECISE),
    _timeout("Rank 0 timed out in monitoredBarrier after 900 ms.",
        "timed out in monitoredBarrier", "Timed out initializing process group",
        "] Operation timed out!", "Application timeout caused pair closure"),
    symptom(kinds.STUCK, "ProcessGroupNCCL's watchdog got stuck for 480", "watchdog got stuck for",
        evidence="a device call or the GIL blocked the watchdog itself", fatal=True),
    wrapper(kinds.ABORTED, "[Rank 2] Terminating the process after attempting to dump debug info",
        "Terminating the process after attempting to dump",
        evidence="the watchdog ended this process", fatal=True),
    symptom("waited", "Rank 6 successfully reached monitoredBarrier, but received errors",
        "successfully reached monitoredBarrier", tier=Tier.WEAK,
        evidence="rank 0 reports who missed the barrier"),
    note(kinds.WORK_COUNT, "Last enqueued NCCL work: 8", "ast enqueued NCCL work: "),
    _store_timeout("[6] is setting up NCCL communicator and retrieving ncclUniqueId from [0] via",
        r"`is setting up NCCL communicator` and retrieving ncclUniqueId from \[<rank>\]",
        evidence="the first rank of the group was slow or dead"),
    _store_timeout("Timed out after 61 seconds waiting for clients. 6/8 clients joined.",
        r"waiting for clients\. \d{1,7}/\d{1,7}` clients joined`",
        "`The client socket has timed out` after",
        evidence="some ranks never started, or could not reach the store",
        hint="Check that every rank started, and can reach the master's address."),
    _store_timeout("torch.distributed.DistStoreError: wait timeout after 900ms, keys: /0",
        "[Ee]rror: `Socket Timeout`", r"`wait timeout after `\d", "`RendezvousTimeoutError`(?::|$)",
        evidence="a rank or the store's host never answered"),
    _nccl_error("elm1: Test NCCL failure common.cu:9 'internal error'",
        "Test NCCL failure", "Test CUDA failure", "Test HIP failure", fatal=True),
    _closed("RuntimeError: [gloo/transport/tcp/pair.cc:1] Read error [192.0.2.1]:9: Broken pipe",
        r"`Connection closed by peer` \[", "Read error [",
        "gloo/transport/.{0,200}(?:`Connection reset by peer`|`Broken pipe`|`Socket closed`"
        "|`Socket unexpectedly closed`|`Connection refused`)",
        evidence="a peer died, or finished early"),
    _closed("NCCL WARN socketProgress: Connection closed by remote peer elm2<9>",
        "Connection closed by remote peer", "Socket recv failed", "ncclRemoteError",
        "remote process exited or there was a network error", "NCCL communicator was aborted",
        "Connection reset by remote peer", "Endpoint timeout", "connectFullMesh failed",
        evidence="a peer died, or the network failed"),
    _closed("NCCL WARN socketStartConnect: Connect to 192.0.2.1<9> failed : Connection refused",
        r"socket\w{1,30}: C.{1,200}(?:` failed : Connection re`|` failed : Software caused`)",
        evidence="a peer died, or cannot be reached"),
    _closed("[c10d] recvValue failed on SocketImpl(fd=9): Connection reset by peer",
        "recvValue failed", "sendBytes failed", "Failed to recv, got 0 bytes",
        "Failed to send, sent 0 bytes", '"should dump" flag', "`RendezvousConnectionError`(?::|$)",
        tier=Tier.WEAK, evidence="the process that hosts the store has gone"),
    either(kinds.CONNECTION_CLOSED, "ConnectionResetError: [Errno 104] Connection reset by peer",
        "(?:RuntimeError|DistNetworkError): (?:`Connection reset by peer`|`Broken pipe`)",
        "^ConnectionResetError: .{0,40}`Connection reset by peer`", "^`EOFError`$",
        tier=Tier.WEAK, evidence="the other end of the connection has gone"),
    _nccl_error("DistBackendError: NCCL error in: NCCLUtils.hpp:1, unhandled system error",
        "NCCL error in: ", r"`NCCL Error `\d", "NCCL error: "),
    # Last, so that a C++ exception that any table knows is known for what it is.
    cause(kinds.EXCEPTION, "  what():  vector::_M_range_check", r"^ *`what(): ` *\S", fatal=True),
)
# fmt: on
