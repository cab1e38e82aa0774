"""The backend of a run, and the library that printed a line where no prefix shows it.

    + BACKEND=gloo python test_distributed_spawn.py
    Test results will be stored in test-reports/dist-gloo/distributed.test_distributed_spawn
    test_send (__main__.ProcessGroupGlooTest) ... ok
    RuntimeError: [gloo/transport/tcp/pair.cc:534] Connection closed by peer [192.0.2.7]:40112
    RCCL version 2.20.5+hip6.2

A backend that run_test.py's banner gives stands. Then come the log's statements, then names.
"""

import re
from bisect import bisect_right
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from logtui.model.arrays import among, distinct
from logtui.model.containers import JournalNumbers
from logtui.model.speakers import BACKENDS
from logtui.model.status import Kind
from logtui.parsers.engine.chunk import Chunk, Line
from logtui.parsers.engine.rules import Match, Parser, Rule, on
from logtui.parsers.engine.scope import Scope
from logtui.parsers.ranks.roster import library_code
from logtui.parsers.text.patterns import lazy

_ANY = "|".join(BACKENDS)
_STATEMENTS = tuple(
    f"{setting}{backend}"
    for backend in BACKENDS
    for setting in ("ACKEND=", "BACKEND: ", "ackend=", "backend ", ". ")
)
# torch-ucc's own setting, TORCH_UCC_COLL_BACKEND=xccl, is not PyTorch's backend.
_STATEMENT = (
    r"(?:(?<![^\s(])(?:BACKEND(?:=|: )|(?:--)?(?:dist(?:ributed)?[_-]|ddp_)?backend=)"
    r"|--(?:dist(?:ributed)?[_-]|ddp_)?backend |with backend |distributed_backend \.++ )"
    rf"({_ANY})(?![\w.-])"
)
_STATED = lazy(rf"test-reports/dist-({_ANY})\b|{_STATEMENT}")
_IN_FILE_NAME = lazy(rf"(?<![a-z])({_ANY})(?![a-z])")
_IN_CLASS_NAME = lazy(r"(Gloo|Nccl|Rccl|Ucc|Xccl|Mpi|[NRX]CCL|UCC|(?<![A-Z])MPI)(?![a-z])")
# PyTorch's own tests print these for each test, too often to wake a rule.
_REPORT_PATH = ("stored in test-reports/dist-", "/test-reports/dist-")
_BACKEND_CLASS = (
    *("Gloo", "Nccl", "Rccl", "Ucc", "Xccl", "Mpi", "CCLT", "UCCT", "MPIT"),
    *(word + name for word in ("Test", "Group") for name in ("NCCL", "XCCL", "UCC", "MPI")),
)
_ID_PARTS = lazy(r"::|[./]")
# The library that prints a line, the line's markers, and its pattern if they are not enough.
# fmt: off
_LIBRARY_LINES = (
    ("gloo", ("gloo/",), r"gloo/[\w/]{1,80}+\.(?:cc|h):\d++\]"),
    ("gloo", ("[Gloo] Rank ", "instance of 'gloo::"), ""),
    ("nccl", ("NCCL version ", "NCCL error"), r"(?<![a-z] )NCCL (?:version \d|error)"),
    ("nccl", (" is using nccl==", "WorkNCCL(", "ncclUnhandledCudaError: ", "ncclSystemError: ",
              "ncclInternalError: ", "ncclRemoteError: "), ""),
    ("rccl", ("RCCL version",), r"RCCL version ++(?:: )?\d"),
    ("mpi", (" noticed that ", " detected that "),
     r"(?:mpirun|mpiexec|prterun) (?:noticed|detected) that "),
    ("mpi", ("Primary job ",), r"Primary job ++terminated"),
    ("mpi", ("MPI startup(): ", "MPI_ABORT was", "called MPI_Abort", "MPICH ERROR",
             "BAD TERMINATION OF ONE", "Fatal error in PMPI_", "Fatal error in MPI_",
             "An error occurred in MPI_"), ""),
    ("ucc", ("TorchUCC: ",), ""),
)
# fmt: on
# RCCL calls itself NCCL. These give it away, on a line of its own.
_ROCM = ("librccl", "ROCr version", "HIP version", "/hipify/")
_NCCL, _RCCL = library_code("nccl"), library_code("rccl")


def _rule(library: str, markers: tuple[str, ...], pattern: str) -> Rule:
    def printed(parser: "Backends", line: Line, match: Match) -> None:
        parser.printed_by(line.number, library)

    return Rule(markers, lazy(pattern or "|".join(map(re.escape, markers))), True, False, printed)


class Backends(Parser):
    surveyed = (_REPORT_PATH, _BACKEND_CLASS)
    rules = tuple(_rule(*row) for row in _LIBRARY_LINES)

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.statements = JournalNumbers(self.tree.journal)
        self.class_names = JournalNumbers(self.tree.journal)  # lines that may have one
        self.rccl = False
        self.first = self.stop = self.tree.first(scope.root)

    # Lines

    @on(_ROCM, "|".join(_ROCM), anywhere=True)
    def rocm(self, line: Line, match: Match) -> None:
        if self.tree.speakers.library_of_line.cells[line.number] == _NCCL:
            self.printed_by(line.number, "rccl")

    def survey(self, chunk: Chunk, start: int, stop: int) -> None:
        self.stop = chunk.first + stop
        self.statements.extend(chunk.found(_REPORT_PATH, start, stop)[0])
        self.class_names.extend(chunk.found(_BACKEND_CLASS, start, stop)[0])
        if self.rccl:
            self._relabel(chunk.first + start)

    def printed_by(self, line: int, library: str) -> None:
        code = _RCCL if library == "nccl" and self.rccl else library_code(library)
        self.tree.speakers.library_of_line.put(line, code)
        if library == "rccl" and not self.rccl:
            self.rccl = True
            self._relabel(self.first)

    def _relabel(self, start: int) -> None:
        libraries = self.tree.speakers.library_of_line
        libraries.fill(np.flatnonzero(libraries.array[start : self.stop] == _NCCL) + start, _RCCL)

    # Runs

    @on(_STATEMENTS, _STATEMENT, anywhere=True)
    def statement(self, line: Line, match: Match) -> None:
        self.statements.extend(np.array([line.number]))

    def finish(self, at: int) -> None:
        self.scope.flush(at)
        self._from_statements(np.sort(self.statements.array))
        self._from_names()

    def _from_statements(self, lines: NDArray[np.int32]) -> None:
        tree = self.tree
        owners = tree.owners.array[lines]
        around = {owner: self._around(owner) for owner in distinct(owners)}
        stated: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
        unknown = [o for o, group in around.items() if not tree.inherited(tree.backends, group)]
        for line in lines[among(owners, unknown)].tolist():
            if found := _STATED.search(tree.lines.text(line)):
                stated[around[tree.owner(line)]].append((line, found[1] or found[2]))
        for group, statements in sorted(stated.items(), reverse=True):
            runs = [] if self._is_run(group) else self._runs_in(group)
            if runs:
                self._give_to_next(statements, runs)
            elif len({backend for _, backend in statements}) == 1:
                self._set(group, statements[0][1])
            else:  # it uses several, so none is true of all its lines
                for line, backend in statements:
                    tree.speakers.library_of_line.put(line, library_code(backend))

    def _around(self, owner: int) -> int:
        """The run that a line is in; else its step, job or source."""
        path = self.tree.path(owner)
        found = (g for g in path if self._is_run(g) or self.tree.kind(g) <= Kind.STEP)
        return next(found, self.scope.root)

    def _is_run(self, group: int) -> bool:
        return group in self.tree.runners or self.tree.kind(group) in (Kind.FILE, Kind.TEST)

    def _runs_in(self, group: int) -> list[int]:
        runs: list[int] = []
        for child in self.tree.children(group).tolist():
            runs += [child] if self._is_run(child) else self._runs_in(child)
        return sorted(runs, key=self.tree.first)

    def _give_to_next(self, statements: list[tuple[int, str]], runs: list[int]) -> None:
        """Each run takes the backend last stated above it, unless several were stated at once."""
        lines = [line for line, _ in statements]
        used, backends = 0, set[str]()
        for run in runs:
            above = bisect_right(lines, self.tree.first(run))
            backends = {backend for _, backend in statements[used:above]} or backends
            used = above
            if len(backends) == 1:
                self._set(run, *backends)

    def _from_names(self) -> None:
        tree = self.tree
        for group in distinct(tree.owners.array[self.class_names.array]):
            if (test := tree.enclosing(group, Kind.TEST)) is not None:
                parts = _ID_PARTS.split(tree.name(test).partition("[")[0])
                self._set_if_one(test, _IN_CLASS_NAME.findall("".join(parts[-2:-1])))
        files = np.flatnonzero(tree.kinds.array[self.scope.root : tree.size] == Kind.FILE)
        files += self.scope.root
        for file in files[tree.firsts.array[files] < self.stop].tolist():
            name = tree.name(file).rpartition("/")[2]
            self._set_if_one(file, _IN_FILE_NAME.findall(name) or _IN_CLASS_NAME.findall(name))

    def _set_if_one(self, group: int, names: list[str]) -> None:
        if len(backends := {name.lower() for name in names}) == 1:
            self._set(group, *backends)

    def _set(self, group: int, backend: str) -> None:
        if not self.tree.inherited(self.tree.backends, group):
            self.tree.backends[group] = backend
