"""Who printed each line: by its prefixes, by what it says of itself, or by its file's name.

    [rank3]: text
    INFO:torch.distributed.distributed_c10d:Rank 3: Completed store-based barrier for key:...
    Initializing distributed: GLOBAL_RANK: 3, MEMBER: 4/8
    2026-01-02 03:04:05 INFO [rank 3] step 20
    12%|##        | 3/25 [00:01<00:09][rank3]: Traceback (most recent call last):

Each line gets the speaker of its tag at once. Ranks that take more than the line itself to know
are worked out by `learning`, when the log ends.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logtui.model.arrays import distinct
from logtui.model.containers import JournalNumbers
from logtui.model.speakers import NO_RANK, NOBODY
from logtui.parsers.engine.chunk import Chunk, Line, Numbers
from logtui.parsers.engine.rules import Match, Parser, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.ranks.label_counts import Labels
from logtui.parsers.ranks.prefix_columns import numbers_at
from logtui.parsers.ranks.roster import Roster
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import MAX_PID, MAX_RANK, RANK
from logtui.parsers.text.tags import Tag

_LOG_DIR = lazy(r"(?:^|/)attempt_\d++/(\d{1,3})/std(?:out|err)\.log")
_RANK_FILE = lazy(
    r"(?i)(?:^|[/_.-])(?<!lora.)(?<!node.)(?P<local>local.)?"
    rf"rank[_.-]?(?P<rank>{RANK})(?:_(?:std)?(?:out|err)|_log|)(?:\.[a-z.]++|/std(?:out|err)[a-z.]*+|)$"
)

# PyTorch's own tests print these several times for each test.
_BARRIER_DONE = (": Completed store-based barrier",)
_SIGNED = (
    *(" to store for rank: ", "to initialize process group for rank: ", "dist init r="),
    "event listener thread for rank ",
)
# What a program writes into its own lines: `[rank 3]`, `[Rank 3/8]`.
_BRACKETED = ("[rank ", "[Rank ", "[RANK ")
# A `[Rank 3]` that is ignored. DeepSpeed and Megatron print it for a few ranks only, and c10d's may
# be a rank in a subgroup.
_OF_A_LIBRARY = (
    *("log_dist] [Rank ", " iterations) memory "),
    *(": [Rank ", ":  [Rank ", "] Watchdog caught "),
)
_STARTED = ("Started process ",)
_WITH_PID = " with pid "
# `Started process 1 with pid 77` gives that pid its rank for this many lines around it.
STARTED_REACH = 10_000


class Started(NamedTuple):
    """MultiProcessTestCase's `Started process 1 with pid 7702`, by column."""

    lines: JournalNumbers
    ranks: JournalNumbers
    pids: JournalNumbers


class Ranks(Parser):
    surveyed = (_BARRIER_DONE, _SIGNED, _BRACKETED, _OF_A_LIBRARY, _STARTED)

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.roster = Roster(self.tree, _tag_of_name(scope.name))
        self.labels = Labels()
        self.first = self.tree.first(scope.root)
        self.stop = self.first  # of the lines surveyed, which run ahead of the rules
        journal = self.tree.journal
        self.started = Started(*(JournalNumbers(journal) for _ in Started._fields))
        # Lines and their pids, past `Setup.max_started`.
        self.unannounced = JournalNumbers(journal), JournalNumbers(journal)

    @property
    def pids_kept_until(self) -> int:
        lines, most = self.started.lines.array, self.scope.setup.max_started
        return int(lines[most]) if len(lines) > most else self.stop

    def survey(self, chunk: Chunk, start: int, stop: int) -> None:
        self.stop = chunk.first + stop
        self._note_started(chunk, *chunk.found(_STARTED, start, stop))
        split = max(self.pids_kept_until - chunk.first, start)
        labelled = chunk.with_labels or chunk
        if split > start:
            self.roster.read(labelled, start, split, True, self.labels)
        if stop > split:
            lines, pids = self.roster.read(labelled, split, stop, False, self.labels)
            left = ~self._sign_by_pid(lines, pids, above=True)
            # Only libraries print on stdout: see `finish`.
            left &= self.tree.speakers.library_of_line.array[lines] != 0
            for rows, values in zip(self.unannounced, (lines, pids), strict=True):
                rows.extend(values[left])

        lines, ends = chunk.found(_BARRIER_DONE, start, stop)
        if len(lines):
            last_digits = ends - len(_BARRIER_DONE[0]) - 1
            self.roster.sign(lines, numbers_at(chunk.data, last_digits, MAX_RANK, step=-1)[0])
        lines, ends = chunk.found(_SIGNED, start, stop)
        if len(lines):
            self.roster.sign(lines, numbers_at(chunk.data, ends, MAX_RANK)[0])
        self._sign_bracketed(chunk, start, stop)

    def _sign_bracketed(self, chunk: Chunk, start: int, stop: int) -> None:
        """Only where no prefix tells more: the program may be printing its local rank."""
        lines, ends = chunk.found(_BRACKETED, start, stop)
        if not len(lines):
            return
        ranks, ends = numbers_at(chunk.data, ends, MAX_RANK)
        closer, speakers = np.frombuffer(chunk.data, np.uint8)[ends], self.tree.speakers
        own = (closer == ord("]")) | (closer == ord("/"))
        own &= speakers.of_line.array[lines] == NOBODY
        own &= speakers.library_of_line.array[lines] == 0
        own &= ~np.isin(lines, chunk.found(_OF_A_LIBRARY, start, stop)[0], kind="table")
        self.roster.sign(lines[own], ranks[own])

    def _note_started(self, chunk: Chunk, lines: Numbers, ends: Numbers) -> None:
        if not len(lines):
            return
        ranks, ends = numbers_at(chunk.data, ends, MAX_RANK)
        pids, _ = numbers_at(chunk.data, ends + len(_WITH_PID), MAX_PID)
        valid = (ranks != NO_RANK) & (pids > 0)
        for rows, values in zip(self.started, (lines, ranks, pids), strict=True):
            rows.extend(values[valid])
        for rank in distinct(ranks[valid]):
            self.roster.speaker(Tag(rank))

    def _sign_by_pid(self, lines: Numbers, pids: Numbers, above: bool) -> NDArray[np.bool_]:
        """Use each pid's nearest announcement above, or below; say which lines had one."""
        if not len(lines):
            return np.zeros(0, np.bool_)
        recent = self.started.lines.array.searchsorted(np.int32(lines[0] - STARTED_REACH))
        at, ranks, announced = (rows.array[recent:].astype(np.int64) for rows in self.started)
        if not len(at):
            return np.zeros(len(lines), np.bool_)
        order = np.argsort(keys := announced << 32 | at)
        below = keys[order].searchsorted(pids << 32 | lines, "right")
        nearest = order.take(below - 1 if above else below, mode="clip")
        distance = lines - at[nearest] if above else at[nearest] - lines
        holds: NDArray[np.bool_] = (
            (announced[nearest] == pids) & (distance >= 0) & (distance <= STARTED_REACH)
        )
        self.roster.sign(lines[holds], ranks[nearest[holds]])
        return holds

    def finish(self, at: int) -> None:
        if self.roster.saw_too_high:
            self.scope.notices.add(f"numbers above {MAX_RANK:,} are not read as ranks")
        # pytest prints a test's captured stdout before the stderr that announces its processes.
        lines, pids = (rows.array.astype(np.int64) for rows in self.unannounced)
        self._sign_by_pid(lines, pids, above=False)

    @on("GLOBAL_RANK: ", rf"Initializing distributed: GLOBAL_RANK: ({RANK}),", anywhere=True)
    @on(" local_rank=", rf"world_size=\d++ rank=({RANK}) local_rank=", anywhere=True)
    @on("exiting process ", rf"exiting process ({RANK}) with exit code", anywhere=True)
    @on("MPICH ERROR [Rank ", rf"MPICH ERROR \[Rank ({RANK})\]", anywhere=True)
    @on(" in comm ", rf"Abort\(\d++\) on node ({RANK}) \(rank \d++ in comm ", anywhere=True)
    def says_its_rank(self, line: Line, match: Match) -> None:
        if self.roster.tag_of_line(line.number).rank == NO_RANK:
            self.roster.amend(line.number, rank=int(match[1]))

    @on("what():", rf"what\(\): ++\[(?:PG (?:ID )?0 [^\]]{{0,64}}?)?Rank ({RANK})\]", anywhere=True)
    def aborts(self, line: Line, match: Match) -> None:
        self.roster.amend(line.number, hint=int(match[1]))

    @on(("]:[E", "]:[F", "]: Traceback"), rf"\[rank({RANK})\]:(?:\[[EF]| Traceback)", anywhere=True)
    def glued(self, line: Line, match: Match) -> None:
        """An error that begins in the middle of a progress bar, or of another process's line."""
        if self.roster.tag_of_line(line.number).rank != int(match[1]):
            self.roster.amend(line.number, rank=int(match[1]), hint=NO_RANK, host="", pid=0)


def _tag_of_name(name: str) -> Tag:
    name = name.replace("\\", "/")
    if found := _LOG_DIR.search(name):
        return Tag(role="default", local=int(found[1]))
    if found := _RANK_FILE.search(name):
        rank = int(found["rank"])
        return Tag(role="default", local=rank) if found["local"] else Tag(rank)
    return Tag()
