"""The prefixes that say who printed a line. They stack, from the outermost launcher inwards:

    [pod/fit-1/main]  3: [default2]:[rank6]:W0412 09:15:02.118000 4411 fit.py:88] text
    worker-2  | [1,3]<stderr>:oak2:4414:4460 [3] NCCL INFO text
    #14 3.207 [default0]:text
    nid0042 3: [2026-01-02 03:04:05 TP3] text
    oak2: (Worker_TP1 pid=4414) ERROR 04-12 09:15:02 [core.py:88] text

What launchers add is the *stack*; what the process's own logger adds is the *header*.
`tags` says what they mean.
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

# Builders, whose labels say nothing of processes: BuildKit's step and time, Turborepo's task and
# Nix's package.
_BUILDKIT = rf"#\d{{1,5}}+ (?=\d{{1,7}}+\.\d{{1,3}}+{_THEN})"
_ELAPSED = rf"\d{{1,7}}+\.\d{{1,3}}+{_THEN}"
_TURBO = (
    r"(?:@[\w.-]{1,64}+/|)(?:[a-z][\w.-]{0,64}+|//)"
    rf"(?::[a-z][\w-]{{0,32}}+){{1,3}}+:{_THEN}"
)
_NIX = rf"[a-z][\w.+-]{{1,64}}+>{_THEN}"

_POD = r"\[pod/[\w.-]{1,253}+/[\w.-]{1,63}+\] "
_SERVICE = rf"[a-zA-Z][\w-]{{0,62}}[-_]\d{{1,4}}+ {{1,64}}+\|{_THEN}"
_DOMAIN = r"(?:\.[a-z][\w-]{0,32}+){2,6}+"
_PDSH = (
    rf"(?:[a-z][\w.-]{{0,62}}+(?<=\d)|[a-z][\w-]{{0,62}}+(?<=\d){_DOMAIN}"
    rf"|\d{{1,3}}+(?:\.\d{{1,3}}+){{3}}|localhost):{_THEN}"
)
_INNER_PDSH = rf"{_PDSH}(?=\[rank\d|\[{DATE} )"  # a launcher that runs in a container
_SRUN = rf"(?:P\d\d?+ ++|) {{0,5}}+{RANK}:{_THEN}"
_MPICH = rf"\[{RANK}\] "
_PALS = rf"[a-z][\w-]{{0,62}}+(?<=\d)(?:{_DOMAIN}|) {RANK}:{_THEN}"
_CTIME = rf"[A-Z][a-z]{{2}} [A-Z][a-z]{{2}} [ \d]\d {TIME} \d{{4}}"
_MPI_TAG = rf"\[(?:[\w.@-]{{1,96}}+,|){RANK}\](?:\[{HOST}:{PID}\]|)<std(?:out|err|diag)>:"
_MPI = rf"{_MPI_TAG} ?+"
_MPI_DATE = rf"(?:{_CTIME}|\[{_CTIME}\])(?={_MPI_TAG})"
_TEE = r"\[(?!rank\d)(?:[a-zA-Z][\w.-]{0,64}+(?<=\d)|[\w.-]{0,64}+:\d\d?+)\]:"
# Ray names an actor by its repr, which may be any text.
_ACTOR = rf"\((?:[\w<][^\n]{{0,160}}? |)pid={PID}(?:, ip=[\w.:]{{1,45}}+|)\) ?+"
_TORCH = rf"\[rank{RANK}\]:(?:\[rank{RANK}\]:|) ?+"
_LIGHTNING = rf"\[rank: {RANK}\] "

# `(?:x|)` runs faster than `(?:x)?`. The groups leave out the times between the prefixes, so that
# they are the same on all the lines of one process. The first branch is a short cut.
STACK_IN_PARTS = (
    rf"(?P<alone>{_TORCH})|(?P<builder>{_BUILDKIT}|{_TURBO}|{_NIX}|)(?:(?<=\d ){_ELAPSED}|)"
    rf"(?:(?P<label>(?:{_POD}|{_SERVICE})(?:{_INNER_PDSH}|)|{_PDSH})(?:{STAMP} |)|)"
    rf"(?P<task>{_SRUN}|{_MPICH}|{_PALS}|)"
    rf"(?:{_MPI_DATE}|)(?P<worker>(?:{_MPI}|)(?:{_TEE}|)(?:{_ACTOR}|))"
    rf"(?P<own>{_TORCH}|{_LIGHTNING}|)"
)
STACK = uncaptured(STACK_IN_PARTS)
# Launchers that pass on half lines put these in the middle of a line too.
GLUED = rf"(?:{_MPI_DATE}|)(?P<mpi>{_MPI_TAG})|(?P<tee>{_TEE})"
# One prefix alone, in a group that names its kind.
OUTERMOST = (
    rf"(?P<buildkit>{_BUILDKIT}){_ELAPSED}|(?P<builder>{_TURBO}|{_NIX})"
    rf"|(?P<pod>{_POD})|(?P<service>{_SERVICE})|(?P<node>{_PDSH})"
    rf"|(?P<srun>{_SRUN})|(?P<mpich>{_MPICH})|(?P<pals>{_PALS})|{GLUED}"
    rf"|(?P<actor>{_ACTOR})|(?P<torch>{_TORCH}|{_LIGHTNING})"
)

# Headers come in two parts: a clock, which changes with every line, and a signature. No pattern
# here may tell one digit from another: `ranks.prefix_columns` relies on that.
_SHARDS = r"(?:[A-Z_]{1,8}+(?<=P)\d{1,4}+ ?+){1,5}+\] "  # SGLang's `DP0 TP2] `
# NCCL's clock may have any of strftime's forms. It never follows PyTorch's `[rank3]: `.
ANY_CLOCK = (
    r"(?<!\]: )(?:(?:[\d\[(:.,/+TZ-]|Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug"
    r"|Sep|Oct|Nov|Dec|[AP]M|UTC|[A-Z]{2,3}+(?<=T)|(?<=\d)_){1,40}+[\])| ]{1,3}+){1,7}"
)
_NCCL = rf"{HOST}:{PID}:{PID} \[-?\d{{1,3}}+\] (?=[^\n]{{0,300}}?NCCL (?:INFO|WARN|TRACE))"
CLOCK = (
    rf"{ANY_CLOCK}(?={_NCCL})|\[{DATE} [\d:.]{{8,18}}+(?:\] | (?={_SHARDS}))"
    r"|\[(?:[IWEF](?:\d{3,4}+ [\d:.]{8,18}+|) |\d{10}\.\d{6}\] )"
    r"|[IWEF]\d{4} [\d:.]{15} ++|\d{4}:\d\d:\d\d-[\d:]{9}"
)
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
SIGNATURE = (
    rf"{_NCCL}|{_UCX}|{_OPEN_MPI}|{_C10D}|{_GLOG_PID}|\({PID}\) \|CCL_"
    rf"|(?:(?<=:\d\d )|(?<=\.\d{{3}} )){_SHARDS}"
)

HEADER = (
    r"[IWEF]\d{4} [\d:.]{15} ++\d{1,20}+ [^\s\]]{1,200}+\] ?+"
    r"|\[[IWEF](?:\d{3,4}+ [\d:.]{8,18}+|) [\w.]{1,64}+:\d{1,6}+\] ?+"
    r"|(?:DEBUG|INFO|WARNING|ERROR|CRITICAL) \d\d-\d\d [\d:.]{8,15}+ "
    r"\[?[\w./]{1,200}+:\d{1,6}+\] ?+"
    rf"|(?:{CLOCK}|)(?:{_NCCL}|\[{HOST}:{PID} *+:[\w-]{{1,16}}+(?::{PID}|)\] ++)|{_OPEN_MPI}"
    rf"|\[{DATE} [\d:.]{{8,18}}+ {_SHARDS}"
)
# A word and a colon begin many lines, so alone they are not taken for pdsh's prefix.
_LONE_WORD = rf"(?={_PDSH}(?!\[|\(|{STAMP}|{_CTIME}|{_PALS}|(?:{ANY_CLOCK}|){_NCCL}))"
_BODY = lazy(rf"(?:{_LONE_WORD}|{STACK})(?:{HEADER}|)")
# What the viewer hides when its gutter already shows who printed the line.
IN_GUTTER = rf"(?:{STACK})(?:(?:{ANY_CLOCK}|){_NCCL}(?:NCCL INFO |)|)"


def body(text: str) -> str:
    """A displayed line without its stack and header. Indentation after them is kept."""
    prefix = _BODY.match(text)
    return text[prefix.end() :] if prefix else text
