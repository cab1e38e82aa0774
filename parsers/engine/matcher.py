"""Many literals or patterns found in one pass over bytes, by Hyperscan."""

import importlib.util
import platform
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import ClassVar, NamedTuple, Protocol

import hyperscan
import numpy as np
from numpy.typing import NDArray

from logtui.model.journal import Shared

CASELESS: int = hyperscan.HS_FLAG_CASELESS
MULTILINE: int = hyperscan.HS_FLAG_MULTILINE
ONCE: int = hyperscan.HS_FLAG_SINGLEMATCH
_ID_BITS = 16
# Block mode scans no faster, and spends 100 ms compiling an engine for tiny inputs.
_MODE: int = hyperscan.HS_MODE_VECTORED


class Found(NamedTuple):
    """Matches, in the order in which they end."""

    ends: NDArray[np.int64]  # the offset just past each
    ids: NDArray[np.int64]  # which expression it was


class Cache(Protocol):
    def load(self, key: str) -> bytes | None: ...

    def save(self, key: str, data: bytes) -> None: ...


class Matcher(Shared):
    """It is compiled on first use."""

    cache: ClassVar[Cache | None] = None  # the command sets it

    def __init__(
        self,
        expressions: Sequence[bytes],
        flags: int | Sequence[int] = 0,
        literal: bool = False,
        keep: bool = False,
    ) -> None:
        """`keep` it in the cache only if no expression comes from a log or from a search."""
        self._expressions, self._flags, self._literal = expressions, flags, literal
        self._keep = keep
        self._per_thread = threading.local()  # a scan's scratch space cannot be shared

    @property
    def compiles(self) -> bool:
        with suppress(hyperscan.error):
            return self._database is not None
        return False

    def find(self, data: bytes | memoryview) -> Found:
        packed: list[int] = []
        note = packed.append
        self._scan(data, lambda id, _, end, __, ___: note(end << _ID_BITS | id))
        return _unpacked(packed)

    def find_few(self, data: bytes | memoryview, most: int) -> Found | None:
        """None as soon as there are more than `most`."""
        found = self.find_first(data, most + 1)
        return None if len(found.ends) > most else found

    def find_first(self, data: bytes | memoryview, most: int) -> Found:
        packed: list[int] = []

        def note(id: int, _: int, end: int, __: int, ___: object) -> bool:
            packed.append(end << _ID_BITS | id)
            return len(packed) >= most

        with suppress(hyperscan.ScanTerminated):
            self._scan(data, note)
        return _unpacked(packed)

    def _scan(self, data: bytes | memoryview, note: Callable[..., bool | None]) -> None:
        if not self._expressions:  # Hyperscan cannot compile that
            return
        database, own = self._database, self._per_thread
        if not hasattr(own, "scratch"):
            own.scratch = hyperscan.Scratch(database)
        # Its stubs lack this mode.
        database.scan([data], note, scratch=own.scratch)  # type: ignore[type-var]

    @cached_property
    def _database(self) -> hyperscan.Database:
        if not (self._keep and self.cache):
            return self._compile()
        # A database is made for one processor, and hosts may share a home folder.
        made_of = platform.node(), self._flags, self._literal
        # As good a hash as `hashlib` has for this, and nothing to import.
        key = importlib.util.source_hash(repr((made_of, self._expressions)).encode()).hex()
        if kept := self.cache.load(key):
            with suppress(hyperscan.error):  # it checks the version and a checksum
                return hyperscan.loadb(kept, _MODE)
        database = self._compile()
        self.cache.save(key, hyperscan.dumpb(database))
        return database

    def _compile(self) -> hyperscan.Database:
        database = hyperscan.Database(mode=_MODE)
        ids = list(range(len(self._expressions)))
        database.compile(
            expressions=self._expressions, ids=ids, flags=self._flags, literal=self._literal
        )
        return database


def _unpacked(packed: list[int]) -> Found:
    ordered = np.array(packed, np.int64)
    ordered.sort(kind="stable")  # nearly in order already
    return Found(ordered >> _ID_BITS, ordered & ((1 << _ID_BITS) - 1))
