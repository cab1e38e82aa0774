"""The prefixes that say who printed a line. They stack, from the outermost launcher inwards:

    [pod/fit-1/main]  3: [default2]:[rank6]:W0412 09:15:02.118000 4411 fit.py:88] text
    worker-2  | [1,3]<stderr>:oak2:4414:4460 [3] NCCL INFO text
    oak2: (Worker_TP1 pid=4414) ERROR 04-12 09:15:02 [core.py:88] text

What launchers add is the *stack*; what the process's own logger adds is the *header*.
"""

import re
from enum import IntEnum
from typing import NamedTuple

from logtui.model.speakers import NO_RANK
from logtui.parsers.text.patterns import lazy

# Several times the largest jobs run so far. A longer number is not read as a rank.
MAX_RANK = 999_999
RANK = rf"\d{{1,{len(str(MAX_RANK))}}}+"
MAX_PID = 999_999_999
PID = r"\d{1,9}+"
HOST = r"[\w.-]{1,64}+"

_POD = r"\[pod/[\w.-]{1,253}+/[\w.-]{1,63}+\] "
_TIME = r"\d{4}-\d\d-\d\dT[\d:.]{8,18}+Z "
_SERVICE = r"[a-zA-Z][\w-]{0,62}[-_]\d{1,4}+ {1,64}+\|(?: |(?=\r?$))"
_PDSH = r"(?:[a-z][\w.-]{0,62}+(?<=\d)|\d{1,3}+(?:\.\d{1,3}+){3}):(?: |(?=\r?$))"
_SRUN = rf"(?:P\d\d?+ ++|) {{0,5}}+{RANK}:(?: |(?=\r?$))"
_MPICH = rf"\[{RANK}\] "
_MPI = rf"\[(?:[\w.@-]{{1,96}}+,|){RANK}\](?:\[{HOST}:{PID}\]|)<std(?:out|err|diag)>: ?+"
_DATE = r"[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \d{4}"
_TEE = r"\[(?!rank\d)(?:[a-zA-Z][\w.-]{0,64}+(?<=\d)|[\w.-]{0,64}+:\d\d?+)\]:"
_ACTOR = rf"\((?:[\w.:<>-]{{1,96}}+ (?:rank={RANK} |)|)pid={PID}(?:, ip=[\w.:]{{1,45}}+|)\) ?+"
_TORCH = rf"\[rank{RANK}\]:(?:\[rank{RANK}\]:|) ?+"
_LIGHTNING = rf"\[rank: {RANK}\] "
_INNER = rf"(?:{_MPI}|{_DATE}{_MPI}|)(?:{_TEE}|)(?:{_ACTOR}|)(?:{_TORCH}|{_LIGHTNING}|)"
# `(?:x|)` runs faster than `(?:x)?`. The first branch is a short cut for the commonest prefix.
STACK = (
    rf"{_TORCH}|(?:{_POD}(?:{_TIME}|)|{_SERVICE}(?:{_TIME}|)|{_PDSH}|)(?:{_SRUN}|{_MPICH}|){_INNER}"
)

# Headers come in two parts: a clock, which changes with every line, and a signature. No pattern
# here may tell one digit from another: `shapes` relies on that.
CLOCK = (
    r"\[(?:[IWEF](?:\d{3,4}+ [\d:.]{8,18}+|) |\d{10}\.\d{6}\] |[\d-]{10} [\d:.]{8,18}+\] )"
    r"|[IWEF]\d{4} [\d:.]{15} ++|\d{4}:\d\d:\d\d-[\d:]{9}"
)
_NCCL = rf"{HOST}:{PID}:{PID} \[-?\d{{1,3}}+\] (?=[^\n]{{0,300}}?NCCL (?:INFO|WARN|TRACE))"
_UCX = (
    rf"\[{HOST}:{PID} *+:[\w-]{{1,16}}+(?::{PID}|)\] ++"
    r"(?:Caught signal|[\w.]{1,64}+:\d{1,6}+ ++(?:UC[XC]|TEAM|[TC]L|[ME]C|XCCL)\w{0,24}+)"
)
_OPEN_MPI = r"\[[a-zA-Z][\w.-]{0,63}+(?<!\.py)(?<!\.cpp):\d{5,9}+\] "
_C10D = (
    r"ProcessGroup\w{1,12}+\.cpp:\d{1,6}+\] "
    rf"(?:\[(?:PG (?:ID |)\d{{1,9}}+ (?:[^\]\n]{{0,64}}? |)|)Rank {RANK}\]|)"
)
_GLOG_PID = rf"(?<=\d\.\d{{6}} ){PID} "
SIGNATURE = rf"{_NCCL}|{_UCX}|{_OPEN_MPI}|{_C10D}|{_GLOG_PID}|\({PID}\) \|CCL_"

_HEADER = (
    r"[IWEF]\d{4} [\d:.]{15} ++\d{1,20}+ [^\s\]]{1,200}+\] ?+"
    r"|\[[IWEF](?:\d{3,4}+ [\d:.]{8,18}+|) [\w.]{1,64}+:\d{1,6}+\] ?+"
    r"|(?:DEBUG|INFO|WARNING|ERROR|CRITICAL) \d\d-\d\d [\d:.]{8,15}+ "
    r"\[?[\w./]{1,200}+:\d{1,6}+\] ?+"
    rf"|(?:{CLOCK}|)(?:{_NCCL}|\[{HOST}:{PID} *+:[\w-]{{1,16}}+(?::{PID}|)\] ++)|{_OPEN_MPI}"
)
# A word and a colon begin many lines, so alone they are not taken for pdsh's prefix.
_BODY = lazy(rf"(?:(?={_PDSH}(?!\[|\(|{_NCCL}))|{STACK})(?:{_HEADER}|)")

_FIELDS = lazy(
    r"(?:\[pod/(?P<pod>[^/]++)/[^\]]++\] "
    rf"|(?P<service>{_SERVICE})|(?P<node>{_PDSH})|)(?:{_TIME}|)"
    rf"(?:(?P<srun>{_SRUN})|\[(?P<mpich>\d++)\] |)"
    rf"(?:(?:{_DATE}|)\[(?P<job>[^\],]++,|)(?P<mpi>\d++)\]"
    r"(?:\[(?P<host>[^:]++):(?P<pid>\d++)\]|)<\w++>: ?|)"
    r"(?:\[(?!rank\d)(?P<role>[^\]]*?)(?P<local>\d{1,3}+)\]:|)"
    r"(?:\((?P<actor>[^)]{0,300}?)pid=(?P<actor_pid>\d++)(?:, ip=(?P<ip>[^)]++)|)\) ?|)"
    r"(?:(?:\[rank\d++\]:|)\[rank(?:: |)(?P<rank>\d++)\]|)"
)
_WORKER = lazy(rf"Worker_TP({RANK})(?:_EP\d++)? |VllmWorker (?:rank=|TP)({RANK}) ")
_PROCESS = lazy(rf"\[?({HOST}):({PID})")
_GROUP_RANK = lazy(r"\[(?:PG (?:ID )?0 [^\]]{0,300}?)?Rank (\d++)\]")
_COMPONENT = lazy(r" (?:UCC|TEAM|[TC]L|[ME]C|XCCL)\w*+$| xccl_")
_C10D_LIBRARIES = {"NCCL": "nccl", "Gloo": "gloo", "UCC": "ucc", "MPI": "mpi", "XCCL": "xccl"}


class Style(IntEnum):
    """Kinds of label. All but a pod's look like ordinary text, and so need other evidence."""

    NONE = 0
    SRUN = 1
    MPICH = 2
    SERVICE = 3
    NODE = 4
    POD = 5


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


def body(text: str) -> str:
    """A displayed line without its stack and header. Indentation after them is kept."""
    prefix = _BODY.match(text)
    return text[prefix.end() :] if prefix else text


def short_host(host: str) -> str:
    """NCCL cuts a host's name at the first dot, and launchers do not."""
    return host if host.replace(".", "").isdigit() else host.partition(".")[0]


def read(stack: str, signature: str) -> tuple[Tag, str]:
    """The tag and the library, or "", given by what `STACK` and `SIGNATURE` matched."""
    tag, library = _read_stack(stack)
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
    return tag._replace(pid=int(signature)) if signature and not tag.pid else tag, library


def _read_stack(stack: str) -> tuple[Tag, str]:
    found = _FIELDS.match(stack) if stack else None
    if not found:
        return Tag(), ""
    worker = _WORKER.fullmatch(found["actor"] or "")
    rank = found["rank"] or found["mpi"] or (worker and (worker[1] or worker[2]))
    style, label = _label(found)
    host = found["host"] or found["ip"] or ("local" if found["actor_pid"] else "")
    tag = Tag(
        rank=int(rank) if rank else NO_RANK,
        style=style,
        label=label,
        role=found["role"] or "",
        local=int(found["local"]) if found["local"] else NO_RANK,
        host=short_host(host),
        pid=int(found["pid"] or found["actor_pid"] or 0),
    )
    return tag, "mpi" if found["job"] else ""


def _label(found: re.Match[str]) -> tuple[Style, str]:
    if found["srun"]:
        return Style.SRUN, str(int(found["srun"].split()[-1].rstrip(":")))
    if found["mpich"]:
        return Style.MPICH, str(int(found["mpich"]))
    if found["pod"]:
        return Style.POD, found["pod"]
    if found["service"]:
        return Style.SERVICE, found["service"].rstrip("| ")
    if found["node"]:
        return Style.NODE, found["node"].rstrip(": ")
    return Style.NONE, ""
