"""The roster's cache of what each prefix means, by the keys of `prefix_columns.cut_prefixes`."""

from collections.abc import Callable
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from logtui.model.containers import JournalDict
from logtui.model.journal import Journal, Shared
from logtui.parsers.engine.chunk import Numbers

# A dict of more keys than this is slow to look through, so an array is put in front of it.
MIN_KEYS_FOR_SLOTS = 256
_SLOT_BITS = 17

Keys = NDArray[np.uint64]


class CodesByKey(Shared):
    def __init__(self, journal: Journal) -> None:
        self.known = JournalDict[int, int](journal)
        self._journal = journal
        # A hash table without chains: a key's first bits pick its slot, and the latest key wins.
        self._slots: tuple[Keys, Numbers] | None = None

    def get(self, keys: Keys, work_out: Callable[[int], int]) -> Numbers:
        """`work_out` gives the code for an index into `keys`."""
        # What is learnt provisionally may be withdrawn, which the slots cannot do.
        if len(self.known) < MIN_KEYS_FOR_SLOTS or self._journal.recording:
            return self._from_dict(keys.tolist(), work_out)
        if self._slots is None:
            self._slots = np.zeros(1 << _SLOT_BITS, np.uint64), np.zeros(1 << _SLOT_BITS, np.int64)
        held, codes = self._slots
        slots = (keys >> (64 - _SLOT_BITS)).astype(np.intp)
        found = codes.take(slots)
        missed = np.flatnonzero(held.take(slots) != keys)
        found[missed] = self._from_dict(keys[missed].tolist(), lambda n: work_out(int(missed[n])))
        held[slots[missed]] = keys[missed]
        won = missed[held[slots[missed]] == keys[missed]]
        codes[slots[won]] = found[won]
        return found

    def _from_dict(self, keys: list[int], work_out: Callable[[int], int]) -> Numbers:
        known = self.known
        found = np.fromiter(map(known.get, keys, repeat(-1)), np.int64, len(keys))
        for index in np.flatnonzero(found < 0).tolist():
            if keys[index] not in known:
                known[keys[index]] = work_out(index)
            found[index] = known[keys[index]]
        return found
