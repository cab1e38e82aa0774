"""What a line's prefixes say about who printed it."""

from enum import IntEnum
from typing import NamedTuple

from logtui.model.speakers import NO_RANK
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import HOST, PID, RANK

_WORKER = lazy(
    r"(?:\[(?P<job>[^\],]++,|)(?P<mpi>\d++)\](?:\[(?P<host>[^:]++):(?P<pid>\d++)\]|)<\w++>: ?|)"
    r"(?:\[(?P<role>[^\]]*?)(?P<local>\d{1,3}+)\]:|)"
    r"(?:\((?P<actor>.{0,300})pid=(?P<actor_pid>\d++)(?:, ip=(?P<ip>[^)]++)|)\)|)"
)
_ACTORS_RANK = lazy(
    rf"^(?:Worker_TP|VllmWorker TP)({RANK})(?:_EP\d++)? $|\b(?:global_|world_)?rank[=:] ?({RANK})\b"
)
_OWN_RANK = lazy(rf"({RANK})\]:? ?$")
# With pipeline or data parallelism, SGLang's TP counts within each stage or replica.
_SHARDS_RANK = lazy(r"TP(\d++)(?: EP\d++)?\] ")
_PROCESS = lazy(rf"\[?({HOST}):({PID})")
_GROUP_RANK = lazy(r"\[(?:PG (?:ID )?0 [^\]]{0,300}?)?Rank (\d++)\]")
_COMPONENT = lazy(r" (?:UCC|TEAM|[TC]L|[ME]C|XCCL)\w*+$| xccl_")
_C10D_LIBRARIES = {"NCCL": "nccl", "Gloo": "gloo", "UCC": "ucc", "MPI": "mpi", "XCCL": "xccl"}


class Style(IntEnum):
    """Kinds of label. Most look like ordinary text, and so need other evidence."""

    NONE = 0
    SRUN = 1
    MPICH = 2
    SERVICE = 3
    NODE = 4
    POD = 5
    PALS = 6
    SHARD = 7


NUMBERED = (Style.SRUN, Style.MPICH, Style.PALS)  # their labels are the numbers of tasks


class Tag(NamedTuple):
    """All that a line's prefixes say about who printed it."""

    rank: int = NO_RANK  # stated outright
    hint: int = NO_RANK  # a rank in what is probably the default group
    style: Style = Style.NONE
    label: str = ""  # a task's number, or the name of a pod, service or node
    role: str = ""  # torchrun's
    local: int = NO_RANK
    host: str = ""
    pid: int = 0
    node: str = ""  # the host that a launcher's label names


def short_host(host: str) -> str:
    """NCCL cuts a host's name at the first dot, and launchers do not."""
    return host if host.replace(".", "").isdigit() else host.partition(".")[0]


def read_tag(label: str, task: str, worker: str, own: str, signature: str) -> tuple[Tag, str]:
    """The tag and the library, or "", given by the parts of `STACK` and by `SIGNATURE`."""
    tag, library = _read_worker(_read_labels(label, task), worker)
    if rank := _OWN_RANK.search(own):
        tag = tag._replace(rank=int(rank[1]))
    return _read_signature(tag, library, signature) if signature else (tag, library)


def _read_labels(label: str, task: str) -> Tag:
    tag = Tag()
    if label.rstrip().endswith(":"):
        node = label.split()[-1].rstrip(":")
        tag = Tag(style=Style.NODE, label=node, node=short_host(node))
    elif label.startswith("[pod/"):
        tag = Tag(style=Style.POD, label=label.split("/")[1])
    elif label:
        tag = Tag(style=Style.SERVICE, label=label.rstrip("| "))
    if not task:
        return tag
    *before, number = task.strip("[]: ").split()
    tag = tag._replace(label=str(int(number)))
    if before and not before[0].startswith("P"):  # `P1` is a part of Slurm's heterogeneous job
        return tag._replace(style=Style.PALS, node=short_host(before[0]))
    return tag._replace(style=Style.MPICH if task.startswith("[") else Style.SRUN)


def _read_worker(tag: Tag, worker: str) -> tuple[Tag, str]:
    found = _WORKER.match(worker) if worker else None
    if not found:
        return tag, ""
    actor = _ACTORS_RANK.search(found["actor"] or "")
    rank = found["mpi"] or (actor and (actor[1] or actor[2]))
    host = found["host"] or found["ip"] or ("local" if found["actor_pid"] else "")
    tag = tag._replace(
        rank=int(rank) if rank else NO_RANK,
        role=found["role"] or "",
        local=int(found["local"]) if found["local"] else NO_RANK,
        host=short_host(host),
        pid=int(found["pid"] or found["actor_pid"] or 0),
    )
    return tag, "mpi" if found["job"] else ""


def _read_signature(tag: Tag, library: str, signature: str) -> tuple[Tag, str]:
    if signature.startswith("ProcessGroup") and ".cpp:" in signature:
        hint = _GROUP_RANK.search(signature)
        library = _C10D_LIBRARIES.get(signature[len("ProcessGroup") :].partition(".")[0], "")
        return tag._replace(hint=int(hint[1])) if hint else tag, library
    if process := _PROCESS.match(signature):
        if not signature.startswith("["):
            library = "nccl"
        elif signature.endswith("] "):
            library = "mpi"
        else:
            library = "ucc" if _COMPONENT.search(signature) else "ucx"
        return tag._replace(host=short_host(process[1]), pid=int(process[2])), library
    if signature.startswith("("):
        return tag._replace(host=tag.host or "local", pid=int(signature[1:-7])), "xccl"
    if shard := _SHARDS_RANK.fullmatch(signature):
        return tag._replace(rank=int(shard[1])) if tag.rank == NO_RANK else tag, library
    if signature.endswith("] "):
        return tag._replace(style=Style.SHARD, label=signature.rstrip("] ")), library
    return tag if tag.pid else tag._replace(pid=int(signature)), library
