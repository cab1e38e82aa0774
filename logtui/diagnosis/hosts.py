"""Gives each failure the hosts of the ranks at fault, and says so where the job has others."""

from collections.abc import Collection

from logtui.diagnosis.wording import name_ranks, sentence
from logtui.model import kinds
from logtui.model.failure import FailureLine, Role
from logtui.model.outcome import Outcome
from logtui.model.slicing import paced
from logtui.model.speakers import NO_RANK, Speakers
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import HOST
from logtui.parsers.text.tags import short_host

_MAX_NAMED = 3
_FAILED_NODE = lazy(rf"Node failure on ({HOST})")


def with_hosts(speakers: Speakers, outcome: Outcome) -> Outcome:
    everywhere = {*speakers.hosts.values(), *speakers.rank_hosts.values()}
    failures = tuple(
        _placed(speakers, failure, everywhere)
        if everywhere or failure.kind == kinds.NODE_FAILURE
        else failure
        for failure in paced(outcome.failures)
    )
    return outcome._replace(failures=failures)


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
