"""The network as a whole: which hosts have which version, transport and NICs."""

from collections import defaultdict
from typing import NamedTuple

from logtui.model.slicing import paced
from logtui.model.speakers import Speakers
from logtui.parsers.ranks.network import Aspect, NetworkFact
from logtui.query import wording

_SOCKET = "Socket"
_COUNTED = {Aspect.NICS: "NIC", Aspect.CHANNELS: "channel"}


class Variant(NamedTuple):
    """The hosts that agree on something."""

    aspect: Aspect
    value: str  # for NICs their number, on the hosts with the usual transport
    line: int
    detail: str = ""
    hosts: tuple[str, ...] = ()  # none where the lines do not say
    usual: "Variant | None" = None  # of its aspect, if this is not it

    @property
    def words(self) -> str:
        if self.aspect in _COUNTED:
            return wording.plural(int(self.value), _COUNTED[self.aspect])
        return f"version {self.value}" if self.aspect is Aspect.VERSION else self.value

    @property
    def oddity(self) -> str:
        """How it differs from the usual one, if that is an anomaly."""
        usual = self.usual
        if usual is None or not self.hosts or self.aspect is Aspect.CHANNELS:
            return ""
        is_common = len(self.hosts) >= len(usual.hosts)
        if self.aspect is Aspect.NICS and (is_common or int(self.value) > int(usual.value)):
            return ""
        here, there = wording.hosts(self.hosts), wording.hosts(usual.hosts)
        return f"{self.words} on {here}, but {usual.value} on {there}"


def network_of(speakers: Speakers, facts: dict[int, NetworkFact]) -> list[Variant]:
    """By aspect, the usual one first."""
    # By aspect and host: each fact, and the first line that states it.
    said = {aspect: defaultdict[str, dict[NetworkFact, int]](dict) for aspect in Aspect}
    for line in paced(sorted(facts)):
        host = speakers.host(speakers.of_line.cells[line])
        said[facts[line].aspect][host].setdefault(facts[line], line)
    if not said[Aspect.TRANSPORT]:  # older versions do not name their choice
        for host, found in said[Aspect.NICS].items():
            last, line = list(found.items())[-1]
            said[Aspect.TRANSPORT][host] = {NetworkFact(Aspect.TRANSPORT, last.transport): line}
    if (ways := _variants(said[Aspect.TRANSPORT])) and (usual := set(ways[0].hosts)):
        for host in said[Aspect.NICS].keys() - usual:
            del said[Aspect.NICS][host]
    return [variant for by_host in said.values() for variant in _variants(by_host)]


def _of_one_host(found: dict[NetworkFact, int]) -> Variant:
    last = list(found)[-1]
    if last.aspect is Aspect.NICS:
        # A host that tries a fast transport and falls back lists the NICs of each in turn.
        most = max((f for f in found if f.transport == last.transport), key=lambda f: f.nics)
        return Variant(last.aspect, str(most.nics), found[most], most.value)
    if last.aspect is Aspect.CHANNELS:
        most = max(found, key=lambda fact: int(fact.value))
        return Variant(last.aspect, most.value, found[most])
    return Variant(last.aspect, " and ".join(sorted(fact.value for fact in found)), found[last])


def _variants(by_host: dict[str, dict[NetworkFact, int]]) -> list[Variant]:
    alike: dict[str, tuple[Variant, list[str]]] = {}
    for host in list(filter(None, by_host)) or by_host:
        own = _of_one_host(by_host[host])
        alike.setdefault(own.value, (own, []))[1].append(host)
    found = [each._replace(hosts=tuple(sorted(filter(None, on)))) for each, on in alike.values()]
    found.sort(key=_usualness, reverse=True)
    return found[:1] + [each._replace(usual=found[0]) for each in found[1:]]


def _usualness(variant: Variant) -> tuple[int, bool, list[int]]:
    """Between two as common, sockets and older versions are the odd ones."""
    numbers = [int(part) for part in variant.value.split(".") if part.isdecimal()]
    return len(variant.hosts), _SOCKET not in variant.value, numbers
