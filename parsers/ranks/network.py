"""What NCCL and RCCL say of themselves and of the network as they start.

oak2:4414:4414 [3] NCCL INFO NCCL version 2.27.3+cuda12.9
oak2:4414:4460 [3] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1:1/IB [RO]; OOB eno1:10.0.0.2<0>
oak2:4414:4460 [3] NCCL INFO NET/OFI Selected Provider is efa (found 4 nics)
oak2:4414:4460 [3] NCCL INFO Using network IB
oak2:4414:4460 [3] NCCL INFO 16 coll channels, 0 nvls channels, 16 p2p channels
"""

from enum import Enum, auto
from typing import NamedTuple

from logtui.parsers.text.patterns import lazy

MARKERS = ("CCL version ", "INFO Using network ", " : Using [0]", " nics)", " coll channels")
_MAX_READ = 2000


class Aspect(Enum):
    VERSION = auto()
    TRANSPORT = auto()
    NICS = auto()
    CHANNELS = auto()


class NetworkFact(NamedTuple):
    aspect: Aspect
    value: str
    transport: str = ""  # whose NICs they are
    nics: int = 0


_VERSION = lazy(r"(?<![a-z,] )[NR]CCL version {1,8}+(?:: |)(\d{1,3}+\.\d{1,3}+\.\d{1,3}+)")
_TRANSPORT = lazy(r"NCCL INFO Using network (AWS Libfabric|[\w-]{1,30}+)\s{0,8}+$")
_DEVICES = lazy(r"NCCL INFO NET/(\w{1,20}+) : Using (\[0\][^;]{1,1500}+)")
_DEVICE = lazy(r"\[\d{1,2}+\]([\w.+-]{1,40}+)")
_PROVIDER = lazy(
    r"NCCL INFO NET/OFI Selected [Pp]rovider is (\w{1,20}+)[\w ,-]{0,60}+\(found (\d{1,3}+) "
)
_CHANNELS = lazy(r"NCCL INFO (\d{1,4}+) coll channels")


def read_network(text: str) -> NetworkFact | None:
    text = text[:_MAX_READ]
    if text.count("NCCL INFO") > 1:  # two processes' lines, run together
        return None
    if found := _TRANSPORT.search(text):
        return NetworkFact(Aspect.TRANSPORT, found[1])
    if found := _CHANNELS.search(text):
        return NetworkFact(Aspect.CHANNELS, found[1])
    if found := _DEVICES.search(text):
        names = _DEVICE.findall(found[2])
        return NetworkFact(Aspect.NICS, ", ".join(names), found[1], len(names))
    if found := _PROVIDER.search(text):
        return NetworkFact(Aspect.NICS, found[1], "OFI", int(found[2]))
    if found := _VERSION.search(text):
        return NetworkFact(Aspect.VERSION, found[1])
    return None
