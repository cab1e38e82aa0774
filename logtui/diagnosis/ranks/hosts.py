"""Gives each failure the hosts of the ranks at fault, and says so where the job has others."""

from collections.abc import Collection

from logtui.diagnosis.ranks.wording import name_ranks, sentence
from logtui.model.failure import FailureLine, Role
from logtui.model.slicing import paced
from logtui.model.speakers import NO_RANK, Speakers
from logtui.model.tree import Tree

_MAX_NAMED = 3


def on_their_hosts(tree: Tree, failures: Collection[FailureLine]) -> tuple[FailureLine, ...]:
    """Where the ranks do not tell, a failure keeps any hosts that a scheduler has named."""
    speakers = tree.speakers
    everywhere = {*speakers.hosts.values(), *speakers.rank_hosts.values()}
    return tuple(_placed(speakers, f, everywhere) if everywhere else f for f in paced(failures))


def _placed(speakers: Speakers, failure: FailureLine, everywhere: set[str]) -> FailureLine:
    printers = {speakers.of_line.cells[line] for line in (failure.line, *failure.copies)}
    # A rank's number may be used again in another attempt or job; its own line cannot mislead.
    of_rank = {rank: speakers.rank_hosts.get(rank, "") for rank in failure.ranks}
    unranked = set()
    # A task's label is on Slurm's own lines too, which may be about any host.
    blames_its_printer = failure.role is Role.CAUSE and "slurmstepd" not in failure.message
    for speaker in printers & speakers.hosts.keys():
        rank, host = speakers.rank(speaker), speakers.hosts[speaker]
        if rank in of_rank:
            of_rank[rank] = host
        elif rank == NO_RANK and blames_its_printer:
            unranked.add(host)
    hosts = unranked | set(of_rank.values()) - {""}
    evidence = failure.evidence
    if hosts and hosts < everywhere and all(of_rank.values()):
        evidence = _naming(evidence, () if unranked else failure.ranks, sorted(hosts))
    return failure._replace(hosts=tuple(sorted(hosts)) or failure.hosts, evidence=evidence)


def _naming(evidence: str, ranks: Collection[int], hosts: list[str]) -> str:
    """`ranks 40-47, all on oak5, printed no error`."""
    named = ", ".join(hosts) if len(hosts) <= _MAX_NAMED else f"{len(hosts):,} of the hosts"
    if not ranks:
        return sentence(evidence, f"it happened only on {named}")
    who, where = name_ranks(ranks), f"on {named}" if len(ranks) == 1 else f"all on {named}"
    before, found, after = evidence.partition(f"{who} ")
    if found and not after.startswith("and "):
        return f"{before}{who}, {where}, {after}"
    return sentence(evidence, f"{who} {'is' if len(ranks) == 1 else 'are'} {where}")
