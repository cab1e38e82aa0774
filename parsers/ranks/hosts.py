"""Works out the host of each speaker and rank, once their ranks have been learnt.

In order of trust, a host comes from the process's own prefix, from a launcher's report on its rank,
or from its label: all that one Slurm or PALS task, pod or pdsh node prints is printed on one host.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from logtui.model.speakers import NO_RANK, Speakers
from logtui.parsers.ranks.learning import Evidence
from logtui.parsers.ranks.ranks_by_pid import NO_HOST
from logtui.parsers.text.tags import Style, Tag, short_host

Label = tuple[Style, str]


class Placement(NamedTuple):
    """A launcher's word that these ranks, or Slurm tasks, run on a host."""

    host: str
    numbers: range
    of_tasks: bool = False


def place(
    speakers: Speakers,
    tags: Mapping[int, Tag],
    placements: Iterable[Placement],
    seen: set[Evidence],
) -> None:
    tasks = (tag for tag in tags.values() if tag.style is Style.SRUN and tag.rank != NO_RANK)
    # A Slurm task is a rank, or else a node with a launcher of its own.
    one_each = Evidence.AGENT not in seen and all(tag.label == str(tag.rank) for tag in tasks)
    of_rank: dict[int, str] = {}
    of_label: dict[Label, str] = {}
    for host, numbers, of_tasks in placements:
        if of_tasks:
            of_label |= {(Style.SRUN, str(task)): host for task in numbers}
        if one_each or not of_tasks:
            of_rank |= dict.fromkeys(numbers, host)
    known = {speaker: tag for speaker, tag in tags.items() if speakers.is_known(speaker)}
    own = {speaker: host for speaker, tag in known.items() if (host := _own_host(tag))}
    of_rank |= {speakers.rank(speaker): host for speaker, host in own.items()}
    of_rank.pop(NO_RANK, None)

    behind: defaultdict[Label, set[str]] = defaultdict(set)
    for speaker, tag in known.items():
        if tag.style and speaker in own:
            behind[tag.style, tag.label].add(own[speaker])
        elif tag.style and speakers.rank(speaker) in of_rank:
            of_label.setdefault((tag.style, tag.label), of_rank[speakers.rank(speaker)])
    of_label |= {label: hosts.pop() for label, hosts in behind.items() if len(hosts) == 1}

    for speaker, tag in known.items():
        if host := own.get(speaker) or of_label.get((tag.style, tag.label)) or _labelled_host(tag):
            speakers.hosts[speaker] = host
            of_rank.setdefault(speakers.rank(speaker), host)
    of_rank.pop(NO_RANK, None)
    # DeepSpeed's table has the names that pdsh was given, which may be addresses.
    aliases = {
        tag.node: of_label.get((tag.style, tag.label), tag.node)
        for tag in known.values()
        if tag.node and tag.style is not Style.PALS
    }
    for rank, host in of_rank.items():
        speakers.rank_hosts[rank] = aliases.get(host, host)


def _labelled_host(tag: Tag) -> str:
    """A label's name for the host may be of the kind that `localhost` is, so it comes last."""
    return tag.node or (short_host(tag.label) if tag.style is Style.POD else "")


def _own_host(tag: Tag) -> str:
    if tag.host not in NO_HOST:
        return tag.host
    # A common recipe makes the host torchrun's role: `[oak2:3]:`.
    host, colon, _ = tag.role.partition(":")
    return short_host(host) if colon and not host.isdigit() else ""
