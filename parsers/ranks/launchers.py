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

from functools import partial

from logtui.model.containers import JournalDict
from logtui.model.speakers import NO_RANK
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Match, Parser, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.ranks.attribution import Ranks
from logtui.parsers.ranks.hosts import Placement, place
from logtui.parsers.ranks.learning import Evidence, learn
from logtui.parsers.ranks.ranks_by_pid import RankClaim
from logtui.parsers.text import prefixes
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.tags import Style, Tag, short_host

# How far apart the rows of one entry in torchrun's table may be, when nodes print theirs at once.
MAX_ROW_GAP = 64
# A longer range of tasks is not one host's.
MAX_PER_HOST = 1024

RANK = f"(?P<rank>{prefixes.RANK})"
HOST = f"(?P<host>{prefixes.HOST})"
PID = f"(?P<pid>{prefixes.PID})"
_NODE_RANKS = lazy(rf"'{HOST}': \[([\d, ]++)\]")
_NUMBERS = lazy(rf"\b{RANK}(?:-({prefixes.RANK}))?\b")
_NO_ROW = (0, "", NO_RANK)

holds = partial(on, anywhere=True)


class Launchers(Parser):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        ranks = scope.peer(Ranks)
        assert ranks  # it has no signs, and comes earlier
        self.ranks, self.roster = ranks, ranks.roster
        # By claim and group: the line that first made it.
        self.claims = JournalDict[tuple[RankClaim, int], int](self.tree.journal)
        # By speaker: a line of torchrun's table, a host and a rank.
        self.rows = JournalDict[int, tuple[int, str, int]](self.tree.journal)
        self.placements = JournalDict[Placement, None](self.tree.journal)
        self.evidence: set[Evidence] = set()
        self.local_ranks: list[int] = []  # DeepSpeed's, where it runs on one node
        self.exit_row: dict[int, tuple[int]] = {}  # the latest line on how a rank ended, and whose

    @holds(" with PID ", rf"process rank {RANK} with PID {PID} on node {HOST}")
    @holds("Process name: [", rf"Process name: \[(?:\[\d++,\d++\]|[\w.@-]++),{RANK}\]")
    @holds("invoked on rank ", rf"invoked on rank {RANK} in communicator MPI_COMM_WORLD")
    @holds("MPICH ERROR ", rf"MPICH ERROR \[Rank {RANK}\] (?:\[[^\]]{{1,64}}+\] ){{2}}\[{HOST}\]")
    @holds(" died from signal", rf"\b{HOST}: rank {RANK} died from signal")
    @holds(" exited with code", rf"\b{HOST}: rank {RANK} exited with code")
    @holds(" exit with status code", rf"Process {RANK} exit with status code")
    @holds(" terminated with ", rf": process {RANK} terminated with (?:sig|exit)")
    @holds(", device ", rf"\bRank {RANK}, node {HOST}, device ")  # Megatron
    @holds(" Pid ", rf"# ++Rank ++{RANK} (?:Group ++\d++ )?Pid ++{PID} on ++{HOST} device")
    def report(self, line: Line, match: Match) -> None:
        said = match.groupdict()
        host, pid = short_host(said.get("host", "")), int(said.get("pid", 0))
        self._claim(line, RankClaim(host, pid, int(match["rank"])))

    @holds(" RUNNING AT ", rf"= ++RANK {RANK} PID {PID} RUNNING AT {HOST}")
    def intel_mpi_box(self, line: Line, match: Match) -> None:
        self.report(line, match)
        self.exit_row = {line.number + 1: (int(match["rank"]),)}

    @holds((" nranks ", " nRanks "), rf" rank {RANK} n[rR]anks (\d{{1,7}}+)\b")
    def nccl_communicator(self, line: Line, match: Match) -> None:
        tag, rank, size = self.roster.tag_of_line(line.number), int(match[1]), int(match[2])
        alone = " parent " not in line.text and line.text.count(" NCCL ") == 1
        if alone and tag.host and rank < size:
            self._claim(line, RankClaim(tag.host, tag.pid, rank, size))

    # torchrun's table

    @holds(("host  ", "host : "), rf"\bhost ++: {HOST}\s*+$")
    def table_host(self, line: Line, match: Match) -> None:
        self.rows[self._speaker(line)] = line.number, short_host(match[1]), NO_RANK

    @holds("(local_rank: ", rf"\brank ++: {RANK} \(local_rank: (\d{{1,3}})\)")
    def table_rank(self, line: Line, match: Match) -> None:
        rank, local, (_, host, earlier) = int(match[1]), int(match[2]), self._row(line)
        host = host if earlier == NO_RANK else ""
        self.rows[self._speaker(line)] = line.number, host, rank
        # A node's ranks are consecutive, so those before this one are there too.
        self._place(host, max(rank - local, 0), rank)
        tag = self.roster.tag_of_line(line.number)
        self.roster.speaker(Tag(rank, NO_RANK, tag.style, tag.label, "default", local))

    @holds("(pid: ", rf"\bexitcode ++: -?\d{{1,9}} \(pid: {PID}\)")
    def table_pid(self, line: Line, match: Match) -> None:
        _, host, rank = self._row(line)
        if rank != NO_RANK:
            self._claim(line, RankClaim(host, int(match[1]), rank))
            self.rows[self._speaker(line)], self.exit_row = _NO_ROW, {line.number: (rank,)}

    # DeepSpeed

    @holds("global_rank_mapping=", r"global_rank_mapping=([^}]{1,100000}+)\}")
    def rank_mapping(self, line: Line, match: Match) -> None:
        nodes = _NODE_RANKS.findall(match[1])
        for host, listed in nodes:
            ranks = [int(rank) for rank, _ in _NUMBERS.findall(listed)]
            self.local_ranks = ranks if len(nodes) == 1 else []
            for rank in ranks:
                self.roster.speaker(Tag(rank))
                self._place("" if host == "localhost" and len(nodes) == 1 else host, rank, rank)

    @holds(" spawned with ", rf"process {PID} spawned with .{{0,1000}}?--local_rank=(\d{{1,3}})\b")
    def spawned(self, line: Line, match: Match) -> None:
        if int(match[2]) < len(self.local_ranks):
            self._claim(line, RankClaim("", int(match[1]), self.local_ranks[int(match[2])]))

    # Slurm

    @holds("srun: error: ", rf"srun: error: {HOST}: tasks? ([\d,-]{{1,1000}}+): ")
    def tasks_ended(self, line: Line, match: Match) -> None:
        for first, last in _NUMBERS.findall(match[2]):
            self._place(match[1], int(first), int(last or first), of_tasks=True)

    @holds("*** STEP ", rf"\*\*\* STEP [\w.+]{{1,40}}+ ON {HOST} ")
    def step_ended(self, line: Line, match: Match) -> None:
        if (tag := self.roster.tag_of_line(line.number)).style is Style.SRUN:
            self._place(match[1], int(tag.label), int(tag.label), of_tasks=True)

    # What tells a launcher's labels from their look-alikes. Each group is named for its `Evidence`.

    @holds(
        ("distributed/run.py", "distributed/launch.py", "distributed/elastic/"),
        r'(?P<AGENT>distributed/)(?:run|launch|elastic/[\w/]{1,80}+)\.py(?::\d++\]|", line)',
    )
    @holds(
        ("torch.distributed.run:", "torch.distributed.elastic."),
        r"(?P<AGENT>torch\.distributed\.)(?:run|elastic\.[\w.]{1,80}+):",
    )
    @holds("[launch.py:", r"(?P<AGENT>\[launch\.py:)\d++:")
    @holds(("srun: ", "slurmstepd: "), r"\b(?P<SLURM>srun|slurmstepd): ")
    @holds("pdsh", r"(?P<PDSH>pdsh)(?:@| -)")
    @on(": Test command: ", r"(?P<NUMBERING>\d++): Test command: ")
    @on("stack backtrace:", r"(?P<NUMBERING>stack backtrace:)")
    def sign(self, line: Line, match: Match) -> None:
        self.evidence.add(Evidence[str(match.lastgroup)])

    def finish(self, at: int) -> None:
        self.scope.flush(at)
        claims = [(line, claim) for (claim, _), line in self.claims.items()]
        learn(self.ranks, claims, self.evidence)
        place(self.tree.speakers, self.roster.tags, self.placements, self.evidence)

    def _place(self, host: str, first: int, last: int, of_tasks: bool = False) -> None:
        if host and last - first < MAX_PER_HOST:
            self.placements[Placement(short_host(host), range(first, last + 1), of_tasks)] = None

    def _speaker(self, line: Line) -> int:
        return int(self.tree.speakers.of_line.cells[line.number])

    def _row(self, line: Line) -> tuple[int, str, int]:
        row = self.rows.get(self._speaker(line), _NO_ROW)
        return row if line.number - row[0] <= MAX_ROW_GAP else _NO_ROW

    def _claim(self, line: Line, claim: RankClaim) -> None:
        if not claim.size:
            self.evidence.add(Evidence.LAUNCHER)
            self.roster.speaker(Tag(claim.rank))
            self._place(claim.host, claim.rank, claim.rank)
        key = claim, self.scope.owner
        if claim.pid and key not in self.claims:
            self.claims[key] = line.number
