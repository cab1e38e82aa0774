"""What a line's prefixes say about who printed it."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from logtui.model.speakers import BACKENDS, NO_RANK
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import RANK

# The last group of each signature that has a pid, and the library that prints it.
SIGNED_PIDS = {
    "nccl_pid": "nccl",
    "ucc_pid": "ucc",
    "ucx_pid": "ucx",
    "open_mpi_pid": "mpi",
    "oneccl_pid": "xccl",
    "glog_pid": "",
}
_ACTORS_RANK = lazy(
    rf"^\((?:Worker_TP|VllmWorker TP)({RANK})(?:_EP\d++)? pid="
    rf"|\b(?:global_|world_)?rank[=:] ?({RANK})\b"
)
_ROLE_AND_RANK = lazy(r"(.*?)(\d{1,3}+)")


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


def read_tag(said: Mapping[str, str]) -> tuple[Tag, str]:
    """The tag and the library, or "", given by the groups of `NAMED_STACK` and `SIGNATURE`.

    They come from the outside in, and an inner one knows better. A pid may have been left empty.
    """
    tag: dict[str, Any] = {}
    library = ""
    for group, text in said.items():
        library = SIGNED_PIDS.get(group) or library
        match group:
            case "pod" | "service" | "shard":
                tag.update(style=Style[group.upper()], label=text.partition("/")[0].strip())
            case "node" | "inner_node":
                tag.update(style=Style.NODE, label=text, node=short_host(text))
            case "pals_node":
                tag["node"] = short_host(text)
            case "srun" | "mpich" | "pals":
                tag.update(style=Style[group.upper()], label=str(int(text)))
            case "tee" if worker := _ROLE_AND_RANK.fullmatch(text):
                tag.update(role=worker[1], local=int(worker[2]))
            case "mpi_rank" | "torch" | "lightning":
                tag["rank"] = int(text)
            case "actor" if rank := _ACTORS_RANK.search(text):
                tag.setdefault("rank", int(rank[1] or rank[2]))
            case "tp":
                tag.setdefault("rank", int(text))
            case "group_rank" if said.get("group", "0") == "0":
                tag["hint"] = int(text)
            case "mpi_job":
                library = "mpi"
            case "c10d" if text.lower() in BACKENDS:
                library = text.lower()
            case "glog_pid":
                tag.setdefault("pid", int(text or 0))
            case _ if group.endswith("_pid"):
                tag.update(host=tag.get("host", "local"), pid=int(text or 0))
            case _ if group.endswith("_host"):
                tag["host"] = short_host(text)
    return Tag(**tag), library
