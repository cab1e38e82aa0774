"""The signatures of what ranks say when another rank has died or stopped answering."""

from logtui.model import kinds
from logtui.parsers.errors.signatures.signature import RANK, Part, row

SYMPTOM = Part.SYMPTOM

# fmt: off
SYMPTOMS = (
    row("Watchdog caught collective operation timeout", "", kinds.TIMEOUT, SYMPTOM, 48,
        "a collective waited for a rank that never joined it", fatal=True),
    row("watchdog got stuck for", "", kinds.STUCK, SYMPTOM, 44,
        "a device call or the GIL blocked the watchdog itself", fatal=True),
    row(" timed out in blocking wait", "", kinds.TIMEOUT, SYMPTOM, 44,
        "a collective waited for a rank that never joined it", fatal=True),
    row("Terminating the process after attempting to dump", "", kinds.ABORTED, Part.WRAPPER, 25,
        "the watchdog ended this process", fatal=True),
    row("successfully reached monitoredBarrier", "", "waited", SYMPTOM, 36,
        "rank 0 reports who missed the barrier"),
    row("Timed out waiting ", r"Timed out waiting \d{1,12}ms for (?:recv|send) operation",
        kinds.TIMEOUT, SYMPTOM, 46, "a collective waited for a rank that never joined it"),
    row(("timed out in monitoredBarrier", "Timed out initializing process group",
         "] Operation timed out!", "Application timeout caused pair closure"),
        "", kinds.TIMEOUT, SYMPTOM, 44, "a collective waited for a rank that never joined it"),
    row("is setting up NCCL communicator",
        rf"is setting up NCCL communicator and retrieving ncclUniqueId from \[{RANK}\]",
        kinds.STORE_TIMEOUT, SYMPTOM, 44, "the first rank of the group was slow or dead"),
    row(" clients joined", r"waiting for clients\. \d{1,7}/\d{1,7} clients joined",
        kinds.STORE_TIMEOUT, SYMPTOM, 46, "some ranks never started, or could not reach the store"),
    row(("The client socket has timed out", "Socket Timeout", "wait timeout after ",
         "RendezvousTimeoutError"),
        r"client socket has timed out after|(?:Error|error): Socket Timeout|wait timeout after \d"
        r"|RendezvousTimeoutError(?::|$)",
        kinds.STORE_TIMEOUT, SYMPTOM, 42, "a rank or the store's host never answered"),
    row("ast enqueued NCCL work: ", "", kinds.WORK_COUNT, Part.NOTE, 0),
    row(("Connection closed by peer", "Read error [", "Connection reset by peer", "Broken pipe",
         "Socket closed", "Socket unexpectedly closed", "Connection refused"),
        r"Connection closed by peer \[|Read error \[|gloo/transport/.{0,200}"
        r"(?:reset by peer|Broken pipe|Socket (?:unexpectedly )?closed|Connection refused)",
        kinds.CONNECTION_CLOSED, SYMPTOM, 40, "a peer died, or finished early"),
    row(("Connection closed by remote peer", "Socket recv failed", "ncclRemoteError",
         "remote process exited or there was a network error", "NCCL communicator was aborted",
         "Connection reset by remote peer", "Endpoint timeout", "connectFullMesh failed"),
        "", kinds.CONNECTION_CLOSED, SYMPTOM, 40, "a peer died, or the network failed"),
    row((" failed : Connection re", " failed : Software caused", " failed : Broken pipe"),
        r"socket\w{1,30}: C.{1,200} failed : ", kinds.CONNECTION_CLOSED, SYMPTOM, 40,
        "a peer died, or cannot be reached"),
    row(("recvValue failed", "sendBytes failed", "Failed to recv, got 0 bytes",
         "Failed to send, sent 0 bytes", '"should dump" flag', "RendezvousConnectionError"),
        r"(?:recvValue|sendBytes) failed|Failed to (?:recv, got|send, sent) 0 bytes"
        r'|"should dump" flag|RendezvousConnectionError(?::|$)',
        kinds.CONNECTION_CLOSED, SYMPTOM, 38, "the process that hosts the store has gone"),
    row(("Connection reset by peer", "Broken pipe", "EOFError"),
        r"(?:RuntimeError|DistNetworkError): (?:Connection reset by peer|Broken pipe)"
        r"|^ConnectionResetError: |^EOFError$",
        kinds.CONNECTION_CLOSED, Part.EITHER, 38, "the other end of the connection has gone"),
    row(("NCCL error in: ", "NCCL Error ", "NCCL error: "), r"NCCL error(?: in)?: |NCCL Error \d",
        kinds.NCCL_ERROR, Part.EITHER, 50, "NCCL_DEBUG=WARN makes NCCL print the reason"),
    row(("Test NCCL failure", "Test CUDA failure", "Test HIP failure"), "", kinds.NCCL_ERROR,
        Part.EITHER, 50, "NCCL_DEBUG=WARN makes NCCL print the reason", fatal=True),
    # Last, so that a C++ exception that any table knows is known for what it is.
    row("what(): ", r"^ *what\(\): +\S", kinds.EXCEPTION, Part.CAUSE, 50, fatal=True),
)
# fmt: on
