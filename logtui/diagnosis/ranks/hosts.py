"""Gives each failure the hosts of the ranks at fault, and says so where the job has others."""

import re
from collections.abc import Collection, Iterable
from itertools import islice

from logtui.diagnosis.ranks.wording import name_ranks, sentence
from logtui.model import kinds
from logtui.model.failure import FailureLine, Role
from logtui.model.outcome import Outcome
from logtui.model.slicing import paced
from logtui.model.speakers import NO_RANK, Speakers
from logtui.model.tree import Tree
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import HOST
from logtui.parsers.text.tags import short_host

_MAX_NAMED = 3
_FAILED_NODE = lazy(rf"Node failure on ({HOST})")
_DAEMON = lazy(rf"\bslurmstepd-({HOST}): error: Detected ")
# A task that is terminated or killed was stopped by Slurm, after another had failed.
_EXITED = lazy(
    rf"(?:srun: error|\bpdsh@{HOST}): ({HOST}): "
    r"(?:ssh exited|tasks? [\d,-]{1,1000}+: (?!Terminated|Killed|Exited with exit code 143))"
)
_MAX_LINES, _MAX_READ = 1000, 1200
# A launcher reports within so many lines of the cause.
_BEFORE, _AFTER = 5, 5000


def with_hosts(tree: Tree, outcome: Outcome) -> Outcome:
    speakers = tree.speakers
    everywhere = {*speakers.hosts.values(), *speakers.rank_hosts.values()}
    failures = tuple(
        _placed(speakers, failure, everywhere)
        if everywhere or failure.kind == kinds.NODE_FAILURE
        else failure
        for failure in paced(outcome.failures)
    )
    if failures and failures[0].role is Role.CAUSE and not failures[0].hosts:
        failures = (failures[0]._replace(hosts=_by_the_way(tree, failures[0])), *failures[1:])
    return outcome._replace(failures=failures)


def _by_the_way(tree: Tree, cause: FailureLine) -> tuple[str, ...]:
    """For a cause whose ranks do not tell: where it was printed, or that which exited."""
    speakers = tree.speakers
    said = _texts(tree, [cause])
    if named := _named(_DAEMON, said) or _named(_EXITED, said):
        return named
    printers = {speakers.of_line.cells[line] for line in (cause.line, *cause.copies)}
    own = all(speakers.rank(each) in (NO_RANK, *cause.ranks) for each in printers)
    hosts = set(map(speakers.host, printers))
    if own and "" not in hosts and not any("slurmstepd" in text for text in said):
        return tuple(sorted(hosts))
    source, near = (
        tree.lines.locate(cause.line)[0],
        range(cause.line - _BEFORE, cause.line + _AFTER),
    )
    around = (each for each in paced(tree.candidates) if each.line in near)
    reports = _texts(tree, (each for each in around if tree.lines.locate(each.line)[0] == source))
    if cause.kind == kinds.OOM_KILL:
        return _named(_EXITED, [text for text in reports if "Out Of Memory" in text])
    exited = _named(_EXITED, reports)
    return exited if len(exited) == 1 else ()  # of several, some only followed


def _texts(tree: Tree, failures: Iterable[FailureLine]) -> list[str]:
    lines = (line for failure in failures for line in (failure.line, *failure.copies))
    return [tree.lines.text(line)[:_MAX_READ] for line in islice(lines, _MAX_LINES)]


def _named(pattern: re.Pattern[str], texts: list[str]) -> tuple[str, ...]:
    return tuple(sorted({short_host(found[1]) for found in map(pattern.search, texts) if found}))


def _placed(speakers: Speakers, failure: FailureLine, everywhere: set[str]) -> FailureLine:
    if node := failure.kind == kinds.NODE_FAILURE and _FAILED_NODE.search(failure.message):
        return failure._replace(hosts=(short_host(node[1]),))
    printers = {speakers.of_line.cells[line] for line in (failure.line, *failure.copies)}
    # A rank's number may be used again in another attempt or job; its own line cannot mislead.
    of_rank = {rank: speakers.rank_hosts.get(rank, "") for rank in failure.ranks}
    hosts = set()
    for speaker in printers.intersection(speakers.hosts):
        rank, host = speakers.rank(speaker), speakers.hosts[speaker]
        if rank in of_rank:
            of_rank[rank] = host
        elif rank == NO_RANK and _blames_its_printer(failure, speakers.processes[speaker], host):
            hosts.add(host)
    unranked = bool(hosts)
    hosts |= set(of_rank.values()) - {""}
    evidence = failure.evidence
    if hosts and hosts < everywhere and all(of_rank.values()):
        evidence = _naming(evidence, () if unranked else failure.ranks, sorted(hosts))
    return failure._replace(hosts=tuple(sorted(hosts)), evidence=evidence)


def _blames_its_printer(failure: FailureLine, process: str, host: str) -> bool:
    """A process that signs its lines speaks of itself; a task's label is on Slurm's lines too."""
    return failure.role is Role.CAUSE and process.startswith(f"{host}:")


def _naming(evidence: str, ranks: Collection[int], hosts: list[str]) -> str:
    """`ranks 40-47, all on oak5, printed no error`."""
    named = ", ".join(hosts) if len(hosts) <= _MAX_NAMED else f"{len(hosts):,} of the hosts"
    if not ranks:
        return sentence(evidence, f"it happened only on {named}")
    who, where = name_ranks(ranks), f"{'all ' * (len(ranks) > 1)}on {named}"
    before, found, after = evidence.partition(f"{who} ")
    if found and not after.startswith("and "):
        return f"{before}{who}, {where}, {after}"
    return sentence(evidence, f"{who} {'is' if len(ranks) == 1 else 'are'} {where}")
