"""The prefixes that say who printed a line. They stack, from the outermost launcher inwards:

    [pod/fit-1/main]  3: [default2]:[rank6]:W0412 09:15:02.118000 4411 fit.py:88] text
    worker-2  | [1,3]<stderr>:oak2:4414:4460 [3] NCCL INFO text
    #14 3.207 [default0]:text
    nid0042 3: [2026-01-02 03:04:05 TP3] text
    oak2: (Worker_TP1 pid=4414) ERROR 04-12 09:15:02 [core.py:88] text

What launchers add is the *stack*; what the process's own logger adds is the *header*.
Each is spelt once, with a named group for all that it says: `tags` and `stream_labels` read those.
"""

from logtui.parsers.text.layers import DATE, LINE_END, STAMP, TIME, uncaptured
from logtui.parsers.text.patterns import lazy

# Several times the largest jobs run so far. A longer number is not read as a rank.
MAX_RANK = 999_999
RANK = rf"\d{{1,{len(str(MAX_RANK))}}}+"
MAX_PID = 999_999_999
PID = r"\d{1,9}+"
HOST = r"[\w.-]{1,64}+"

_THEN = rf"(?: |{LINE_END})"


def _process(name: str) -> str:
    return rf"(?P<{name}_host>{HOST}):(?P<{name}_pid>{PID})"


# The last group of each label to close names its kind.
# Builders, whose labels say nothing of processes: BuildKit's step and time, Turborepo's task and
# Nix's package.
_BUILDKIT = rf"(?P<buildkit>#\d{{1,5}}+) \d{{1,7}}+\.\d{{1,3}}+{_THEN}"
_TURBO = r"(?:@[\w.-]{1,64}+/|)(?:[a-z][\w.-]{0,64}+|//)(?::[a-z][\w-]{0,32}+){1,3}+(?=:)"
_NIX = r"[a-z][\w.+-]{1,64}+(?=>)"
_BUILDER = rf"{_BUILDKIT}|(?P<builder>{_TURBO}|{_NIX})[:>]{_THEN}"

_POD = r"\[pod/(?P<pod>[\w.-]{1,253}+/[\w.-]{1,63}+)\] "
_SERVICE = rf"(?P<service>[a-zA-Z][\w-]{{0,62}}[-_]\d{{1,4}}+) {{1,64}}+\|{_THEN}"
_DOMAIN = r"(?:\.[a-z][\w-]{0,32}+){2,6}+"
_NODE = (
    rf"[a-z][\w.-]{{0,62}}+(?<=\d)|[a-z][\w-]{{0,62}}+(?<=\d){_DOMAIN}"
    r"|\d{1,3}+(?:\.\d{1,3}+){3}|localhost"
)
_PDSH = rf"(?P<node>{_NODE}):{_THEN}"
_INNER_PDSH = rf"(?P<inner_node>{_NODE}): (?=\[rank\d|\[{DATE} )"  # run in a container
_SRUN = rf"(?:P\d\d?+ ++|) {{0,5}}+(?P<srun>{RANK}):{_THEN}"  # `P1`: a part of a heterogeneous job
_MPICH = rf"\[(?P<mpich>{RANK})\] "
_PALS = rf"(?P<pals_node>[a-z][\w-]{{0,62}}+(?<=\d)(?:{_DOMAIN}|)) (?P<pals>{RANK}):{_THEN}"
_CTIME = rf"[A-Z][a-z]{{2}} [A-Z][a-z]{{2}} [ \d]\d {TIME} \d{{4}}"
_MPI = (
    rf"(?:{_CTIME}|\[{_CTIME}\]|)(?P<mpi>\[(?:(?P<mpi_job>[\w.@-]{{1,96}}+),|)(?P<mpi_rank>{RANK})\]"
    rf"(?:\[{_process('mpi')}\]|))<std(?:out|err|diag)>:"
)
_TEE = r"\[(?!rank\d)(?P<tee>[a-zA-Z][\w.-]{0,64}+(?<=\d)|[\w.-]{0,64}+:\d\d?+)\]:"
# Ray names an actor by its repr, which may be any text.
_ACTOR = (
    rf"(?P<actor>\((?:[\w<][^\n]{{0,160}}? |)pid=(?P<actor_pid>{PID})"
    r"(?:, ip=(?P<actor_host>[\w.:]{1,45}+)|)\)) ?+"
)
_OWN = rf"\[rank(?:{RANK}\]:\[rank|)(?P<torch>{RANK})\]: ?+|\[rank: (?P<lightning>{RANK})\] "

# `(?:x|)` runs faster than `(?:x)?`. The first branch is a short cut.
NAMED_STACK = (
    rf"(?:(?=\[rank\d++\])|(?:{_BUILDER}|)"
    rf"(?:(?:(?:{_POD}|{_SERVICE})(?:{_INNER_PDSH}|)|{_PDSH})(?:{STAMP} |)|)"
    rf"(?:{_SRUN}|{_MPICH}|{_PALS}|)(?:{_MPI} ?+|)(?:{_TEE}|)(?:{_ACTOR}|))(?:{_OWN}|)"
)
STACK = uncaptured(NAMED_STACK)
# Launchers that pass on half lines put these in the middle of a line too.
GLUED = f"{_MPI}|{_TEE}"
OUTERMOST = "|".join((_BUILDER, _POD, _SERVICE, _PDSH, _SRUN, _MPICH, _PALS, GLUED, _ACTOR, _OWN))

# Headers come in two parts: a clock, which changes with every line, and a signature. No pattern
# here may tell one digit from another: `ranks.prefix_columns` relies on that.
_SHARDS = r"(?:[A-Z_]{1,8}+(?<=P)\d{1,4}+ ?+){1,5}+"  # SGLang's `DP0 TP2`
# NCCL's clock may have any of strftime's forms. It never follows PyTorch's `[rank3]: `.
ANY_CLOCK = (
    r"(?<!\]: )(?:(?:[\d\[(:.,/+TZ-]|Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug"
    r"|Sep|Oct|Nov|Dec|[AP]M|UTC|[A-Z]{2,3}+(?<=T)|(?<=\d)_){1,40}+[\])| ]{1,3}+){1,7}"
)
_NCCL = rf"{_process('nccl')}:{PID} \[-?\d{{1,3}}+\] (?=[^\n]{{0,300}}?NCCL (?:INFO|WARN|TRACE))"
CLOCK = uncaptured(
    rf"{ANY_CLOCK}(?={_NCCL})|\[{DATE} [\d:.]{{8,18}}+(?:\] | (?={_SHARDS}\] ))"
    r"|\[(?:[IWEF](?:\d{3,4}+ [\d:.]{8,18}+|) |\d{10}\.\d{6}\] )"
    r"|[IWEF]\d{4} [\d:.]{15} ++|\d{4}:\d\d:\d\d-[\d:]{9}"
)
_UCX_THREAD = rf" *+:[\w-]{{1,16}}+(?::{PID}|)\] ++"
_PLACE = r"[\w.]{1,64}+:\d{1,6}+ ++"
_UCC = (
    rf"\[{_process('ucc')}{_UCX_THREAD}(?:{_PLACE}(?:UCC|TEAM|[TC]L|[ME]C|XCCL)|xccl_{_PLACE}UCX)"
)
_UCX = rf"\[{_process('ucx')}{_UCX_THREAD}(?:{_PLACE}UCX|Caught signal)"
_OPEN_MPI = (
    r"\[(?P<open_mpi_host>[a-zA-Z][\w.-]{0,63}+)(?<!\.py)(?<!\.cpp):(?P<open_mpi_pid>\d{5,9}+)\] "
)
_C10D = (
    r"ProcessGroup(?P<c10d>\w{1,12}+)\.cpp:\d{1,6}+\] (?:\[(?:PG (?:ID |)(?P<group>\d{1,9}+) "
    rf"(?:[^\]\n]{{0,64}}? |)|)Rank (?P<group_rank>{RANK})\]|)"
)
# With pipeline or data parallelism, TP counts within each stage or replica, and is no rank.
_SGLANG = rf"(?:TP(?P<tp>\d{{1,4}}+)(?: EP\d{{1,4}}+|)|(?P<shard>{_SHARDS}))\] "
SIGNATURE = (
    rf"{_NCCL}|{_UCC}|{_UCX}|{_OPEN_MPI}|{_C10D}|(?<=\d\.\d{{6}} )(?P<glog_pid>{PID}) "
    rf"|\((?P<oneccl_pid>{PID})\) \|CCL_|(?:(?<=:\d\d )|(?<=\.\d{{3}} )){_SGLANG}"
)

HEADER = uncaptured(
    r"[IWEF]\d{4} [\d:.]{15} ++\d{1,20}+ [^\s\]]{1,200}+\] ?+"
    r"|\[[IWEF](?:\d{3,4}+ [\d:.]{8,18}+|) [\w.]{1,64}+:\d{1,6}+\] ?+"
    r"|(?:DEBUG|INFO|WARNING|ERROR|CRITICAL) \d\d-\d\d [\d:.]{8,15}+ "
    r"\[?[\w./]{1,200}+:\d{1,6}+\] ?+"
    rf"|(?:{CLOCK}|)(?:{_NCCL}|\[{HOST}:{PID}{_UCX_THREAD})|{_OPEN_MPI}"
    rf"|\[{DATE} [\d:.]{{8,18}}+ {_SHARDS}\] "
)
# A word and a colon begin many lines, so alone they are not taken for pdsh's prefix.
_LONE_WORD = rf"(?={_PDSH}(?!\[|\(|{STAMP}|{_CTIME}|{_PALS}|(?:{ANY_CLOCK}|){_NCCL}))"
_BODY = lazy(rf"(?:{uncaptured(_LONE_WORD)}|{STACK})(?:{HEADER}|)")
# What the viewer hides when its gutter already shows who printed the line.
IN_GUTTER = rf"{STACK}(?:(?:{ANY_CLOCK}|){uncaptured(_NCCL)}(?:NCCL INFO |)|)"


def body(text: str) -> str:
    """A displayed line without its stack and header. Indentation after them is kept."""
    prefix = _BODY.match(text)
    return text[prefix.end() :] if prefix else text
