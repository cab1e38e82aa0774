"""What launchers and NCCL say about which process has which rank, and on which host.

      host      : oak2.example.org
      rank      : 11 (local_rank: 3)
      exitcode  : -9 (pid: 4414)
    mpirun noticed that process rank 3 with PID 4414 on node oak2 exited on signal 11
    srun: error: oak2: tasks 8-11: Exited with exit code 1
    oak2:4414:4460 [3] NCCL INFO comm 0x55d0c1a0 rank 11 nranks 16 cudaDev 3 - Init COMPLETE
    #  Rank  5 Group  0 Pid   4414 on       oak2 device  1 [0x41] NAME

These lines mention a rank; except for NCCL's, that rank did not print them.
"""

from collections.abc import Iterable

from logtui.model.containers import JournalDict
from logtui.model.speakers import NO_RANK
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, Parser, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.ranks.attribution import Ranks
from logtui.parsers.ranks.hosts import Placement, place
from logtui.parsers.ranks.learning import Evidence, learn
from logtui.parsers.ranks.ranks_by_pid import RankClaim
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import HOST, PID, RANK
from logtui.parsers.text.tags import Style, Tag, short_host

# How far apart the rows of one entry in torchrun's table may be, when nodes print theirs at once.
MAX_ROW_GAP = 64

# A longer range of tasks is not one host's.
MAX_PER_HOST = 1024

_NODE_RANKS = lazy(rf"'({HOST})': \[([\d, ]++)\]")
_TASKS = lazy(rf"\b({RANK})(?:-({RANK}))?")
_LISTED_RANK = lazy(rf"\b{RANK}\b")


class Launchers(Parser):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        # By claim and group: the line that first made it.
        self.claims = JournalDict[tuple[RankClaim, int], int](self.tree.journal)
        # By speaker: a line of torchrun's table, a host and a rank.
        self.rows = JournalDict[int, tuple[int, str, int]](self.tree.journal)
        self.placements = JournalDict[Placement, None](self.tree.journal)
        self.evidence: set[Evidence] = set()
        self.local_ranks: list[int] = []  # DeepSpeed's, where it runs on one node

    # torchrun

    @on(
        ("distributed/run.py", "distributed/launch.py", "distributed/elastic/"),
        r'distributed/(?:run|launch|elastic/[\w/]{1,80}+)\.py(?::\d++\]|", line)',
        anywhere=True,
    )
    @on(
        ("torch.distributed.run:", "torch.distributed.elastic."),
        r"torch\.distributed\.(?:run|elastic\.[\w.]{1,80}+):",
        anywhere=True,
    )
    @on("[launch.py:", r"\[launch\.py:\d++:", anywhere=True)
    def agent(self, line: Line, match: Match) -> None:
        self.evidence.add(Evidence.AGENT)

    @on(("host  ", "host : "), rf"\bhost ++: ({HOST})\s*+$", anywhere=True)
    def table_host(self, line: Line, match: Match) -> None:
        row = line.number, short_host(match[1]), NO_RANK
        self.rows[self._stream(line)] = row

    @on("(local_rank: ", rf"\brank ++: ({RANK}) \(local_rank: (\d{{1,3}})\)", anywhere=True)
    def table_rank(self, line: Line, match: Match) -> None:
        host, earlier = self._row(line)
        row = line.number, host if earlier == NO_RANK else "", int(match[1])
        self.rows[self._stream(line)] = row
        # A node's ranks are consecutive, so those before this one are there too.
        self._place(row[1], max(row[2] - int(match[2]), 0), row[2])
        if ranks := self.scope.peer(Ranks):
            tag = ranks.tag(line.number)
            worker = Tag(int(match[1]), NO_RANK, tag.style, tag.label, "default", int(match[2]))
            ranks.roster.speaker(worker)

    @on("(pid: ", rf"\bexitcode ++: -?\d{{1,9}} \(pid: ({PID})\)", anywhere=True)
    def table_pid(self, line: Line, match: Match) -> None:
        host, rank = self._row(line)
        if rank != NO_RANK:
            self._claim(line, RankClaim(host, int(match[1]), rank))
            self.rows[self._stream(line)] = (line.number, "", NO_RANK)

    # DeepSpeed

    @on("global_rank_mapping=", r"global_rank_mapping=([^}]{1,100000}+)\}", anywhere=True)
    def rank_mapping(self, line: Line, match: Match) -> None:
        listed = _NODE_RANKS.findall(match[1])
        nodes = {host: list(map(int, _LISTED_RANK.findall(ranks))) for host, ranks in listed}
        self.local_ranks = next(iter(nodes.values())) if len(nodes) == 1 else []
        for host, ranks in nodes.items():
            unnamed = host == "localhost" and len(nodes) == 1
            for rank in ranks:
                self._mention(rank)
                self._place("" if unnamed else host, rank)

    @on(
        " spawned with command",
        rf"process ({PID}) spawned with command: .{{0,1000}}?--local_rank=(\d{{1,3}})\b",
        anywhere=True,
    )
    def spawned(self, line: Line, match: Match) -> None:
        if int(match[2]) < len(self.local_ranks):
            self._claim(line, RankClaim("", int(match[1]), self.local_ranks[int(match[2])]))

    # MPI

    @on(" with PID ", rf"process rank ({RANK}) with PID ({PID}) on node ({HOST})", anywhere=True)
    @on(" RUNNING AT ", rf"= ++RANK ({RANK}) PID ({PID}) RUNNING AT ({HOST})", anywhere=True)
    def noticed(self, line: Line, match: Match) -> None:
        self._claim(line, RankClaim(short_host(match[3]), int(match[2]), int(match[1])))

    @on(
        "Process name: [", rf"Process name: \[(?:\[\d++,\d++\]|[\w.@-]++),({RANK})\]", anywhere=True
    )
    @on(
        "invoked on rank ",
        rf"invoked on rank ({RANK}) in communicator MPI_COMM_WORLD",
        anywhere=True,
    )
    @on(" died from signal", rf": rank ({RANK}) died from signal", anywhere=True)
    @on(" exit with status code", rf"Process ({RANK}) exit with status code", anywhere=True)
    @on(" terminated with ", rf": process ({RANK}) terminated with (?:sig|exit)", anywhere=True)
    def ended(self, line: Line, match: Match) -> None:
        self.evidence.add(Evidence.LAUNCHER)
        self._mention(int(match[1]))

    @on(" died from signal", rf"\b({HOST}): rank ({RANK}) died from signal", anywhere=True)
    @on(" exited with code", rf"\b({HOST}): rank ({RANK}) exited with code", anywhere=True)
    def ended_on(self, line: Line, match: Match) -> None:
        self._place(match[1], int(match[2]))

    @on(
        "MPICH ERROR [Rank ",
        rf"MPICH ERROR \[Rank ({RANK})\] (?:\[[^\]]{{1,64}}+\] ){{2}}\[({HOST})\]",
        anywhere=True,
    )
    @on(", device ", rf"\bRank ({RANK}), node ({HOST}), device ", anywhere=True)  # Megatron
    def names_its_host(self, line: Line, match: Match) -> None:
        self._place(match[2], int(match[1]))

    # Slurm

    @on("srun: error: ", rf"srun: error: ({HOST}): tasks? ([\d,-]{{1,1000}}+): ", anywhere=True)
    def tasks_ended(self, line: Line, match: Match) -> None:
        for first, last in _TASKS.findall(match[2]):
            self._place(match[1], int(first), int(last or first), of_tasks=True)

    @on("*** STEP ", rf"\*\*\* STEP [\w.+]{{1,40}}+ ON ({HOST}) ", anywhere=True)
    def step_ended(self, line: Line, match: Match) -> None:
        ranks = self.scope.peer(Ranks)
        if ranks and (tag := ranks.tag(line.number)).style is Style.SRUN:
            self._place(match[1], int(tag.label), of_tasks=True)

    # NCCL

    @on((" nranks ", " nRanks "), rf" rank ({RANK}) n[rR]anks (\d{{1,7}}+)\b", anywhere=True)
    def communicator(self, line: Line, match: Match) -> None:
        ranks = self.scope.peer(Ranks)
        if ranks and " parent " not in line.text and line.text.count(" NCCL ") == 1:
            tag = ranks.tag(line.number)
            if tag.host and int(match[1]) < int(match[2]):
                self._claim(line, RankClaim(tag.host, tag.pid, int(match[1]), int(match[2])))

    @on(
        " Pid ",
        rf"# ++Rank ++({RANK}) (?:Group ++\d++ )?Pid ++({PID}) on ++({HOST}) device",
        anywhere=True,
    )
    def nccl_tests(self, line: Line, match: Match) -> None:
        self._claim(line, RankClaim(short_host(match[3]), int(match[2]), int(match[1])))

    # What tells a launcher's labels from their look-alikes

    @on(("srun: ", "slurmstepd: "), r"\b(?:srun|slurmstepd): ", anywhere=True)
    def slurm(self, line: Line, match: Match) -> None:
        self.evidence.add(Evidence.SLURM)

    @on("pdsh", r"pdsh(?:@| -)", anywhere=True)
    def pdsh(self, line: Line, match: Match) -> None:
        self.evidence.add(Evidence.PDSH)

    @on(": Test command: ", r"\d++: Test command: ")
    @on("stack backtrace:", r"stack backtrace:")
    def numbered_otherwise(self, line: Line, match: Match) -> None:
        self.evidence.add(Evidence.OTHER_NUMBERING)

    def finish(self, at: int) -> None:
        if ranks := self.scope.peer(Ranks):
            self.scope.flush(at)
            claims = [(line, claim) for (claim, _), line in self.claims.items()]
            learn(ranks, claims, self.evidence)
            tags = ranks.roster.tags
            place(self.tree.speakers, tags, self.placements, self._tasks_are_ranks(tags.values()))

    def _tasks_are_ranks(self, tags: Iterable[Tag]) -> bool:
        labelled = (tag for tag in tags if tag.style is Style.SRUN and tag.rank != NO_RANK)
        agreed = all(tag.label == str(tag.rank) for tag in labelled)
        return agreed and Evidence.AGENT not in self.evidence

    def _place(self, host: str, first: int, last: int = NO_RANK, of_tasks: bool = False) -> None:
        numbers = range(first, max(first, last) + 1)
        if host and len(numbers) <= MAX_PER_HOST:
            self.placements[Placement(short_host(host), numbers, of_tasks)] = None

    def _stream(self, line: Line) -> int:
        return self.tree.speakers.of_line.cells[line.number]  # type: ignore[no-any-return]

    def _row(self, line: Line) -> tuple[str, int]:
        at, host, rank = self.rows.get(self._stream(line), (line.number, "", NO_RANK))
        return (host, rank) if line.number - at <= MAX_ROW_GAP else ("", NO_RANK)

    def _claim(self, line: Line, claim: RankClaim) -> None:
        if not claim.size:
            self.evidence.add(Evidence.LAUNCHER)
            self._mention(claim.rank)
            self._place(claim.host, claim.rank)
        key = claim, self.scope.owner
        if claim.pid and key not in self.claims:
            self.claims[key] = line.number

    def _mention(self, rank: int) -> None:
        if ranks := self.scope.peer(Ranks):
            ranks.mention(rank)
