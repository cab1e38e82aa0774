"""The network as a whole: which hosts have which version, transport and NICs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from logtui.model.slicing import paced
from logtui.model.speakers import Speakers
from logtui.parsers.ranks.network import Aspect, NetworkFact
from logtui.query import wording
from logtui.query.cluster.anomalies import FoundAnomaly
from logtui.query.cluster.hosts import name_hosts

_SOCKET = "Socket"


class Variant(NamedTuple):
    """The hosts that agree on something."""

    value: str
    hosts: tuple[str, ...]  # none where the lines do not say
    line: int
    detail: str = ""


class Network(NamedTuple):
    """Of each list, the first is the usual one."""

    versions: list[Variant]
    transports: list[Variant]
    nics: list[Variant]  # their number, on the hosts with the usual transport
    channels: list[Variant]

    def anomalies(self) -> Iterator[FoundAnomaly]:
        for odd in self.transports[1:]:
            yield from _oddity("transport", odd, odd.value, self.transports[0])
        for odd in self.nics[1:]:
            usual = self.nics[0]
            if int(odd.value) < int(usual.value) and len(odd.hosts) < len(usual.hosts):
                yield from _oddity("transport", odd, wording.plural(int(odd.value), "NIC"), usual)
        for odd in self.versions[1:]:
            yield from _oddity("version", odd, f"version {odd.value}", self.versions[0])


def _oddity(kind: str, odd: Variant, words: str, usual: Variant) -> list[FoundAnomaly]:
    message = f"{words} on {name_hosts(odd.hosts)}, but {usual.value} on {name_hosts(usual.hosts)}"
    return [FoundAnomaly(kind, odd.line, (), odd.hosts, message)] if odd.hosts else []


def network_of(speakers: Speakers, facts: dict[int, NetworkFact]) -> Network:
    # By aspect and host: each fact, and the first line that states it.
    said: dict[Aspect, defaultdict[str, dict[NetworkFact, int]]] = {
        aspect: defaultdict(dict) for aspect in Aspect
    }
    for line in paced(sorted(facts)):
        host = speakers.host(speakers.of_line.cells[line])
        said[facts[line].aspect][host].setdefault(facts[line], line)

    nics = {}
    transports = {host: _joined(found) for host, found in said[Aspect.TRANSPORT].items()}
    for host, found in said[Aspect.NICS].items():
        # A host that tries a fast transport and falls back lists the NICs of each in turn.
        fact, line = list(found.items())[-1]
        most = max((f for f in found if f.transport == fact.transport), key=lambda f: f.nics)
        nics[host] = Variant(str(most.nics), (), found[most], most.value)
        if not said[Aspect.TRANSPORT]:  # older versions do not name their choice
            transports[host] = Variant(fact.transport, (), line)
    ways = _variants(transports)
    usual = set(ways[0].hosts or nics) if ways else set()
    return Network(
        _variants({host: _joined(found) for host, found in said[Aspect.VERSION].items()}),
        ways,
        _variants({host: each for host, each in nics.items() if host in usual}),
        _variants({host: _most(found) for host, found in said[Aspect.CHANNELS].items()}),
    )


def _joined(found: dict[NetworkFact, int]) -> Variant:
    return Variant(" and ".join(sorted(fact.value for fact in found)), (), max(found.values()))


def _most(found: dict[NetworkFact, int]) -> Variant:
    fact = max(found, key=lambda fact: int(fact.value))
    return Variant(fact.value, (), found[fact])


def _variants(by_host: dict[str, Variant]) -> list[Variant]:
    """Between two as common, sockets and older versions are the odd ones."""
    named = {host: each for host, each in by_host.items() if host} or by_host
    hosts = defaultdict(list)
    for host, each in named.items():
        hosts[each.value].append(host)
    variants = [named[h[0]]._replace(hosts=tuple(sorted(filter(None, h)))) for h in hosts.values()]

    def usualness(variant: Variant) -> tuple[int, bool, list[int]]:
        numbers = [int(part) for part in variant.value.split(".") if part.isdecimal()]
        return len(variant.hosts), _SOCKET not in variant.value, numbers

    return sorted(variants, key=usualness, reverse=True)
