import numpy as np

from logtui.model.journal import Journal
from logtui.parsers.ranks.prefix_cache import CodesByKey


def codes_of(cache, keys, offset=0):
    return cache.get(keys, lambda index: int(keys[index] % 1000) + offset)


def test_keys_that_share_a_slot_keep_their_own_codes():
    rng, cache = np.random.default_rng(1), CodesByKey(Journal())
    # A few first bits only, so that every slot is fought over.
    keys = rng.integers(1, 50, 2000, np.uint64) << 58 | rng.integers(0, 1 << 40, 2000, np.uint64)
    for _ in range(5):
        asked = rng.choice(keys, 3000)
        assert (codes_of(cache, asked) == asked % 1000).all()
    assert cache._slots


def test_a_withdrawn_code_is_worked_out_again():
    cache = CodesByKey(journal := Journal())
    old, new = np.random.default_rng(2).integers(1, 1 << 63, (2, 1000), np.uint64)
    codes_of(cache, old)
    with journal.layer() as layer:
        codes_of(cache, new, offset=5000)
    journal.rollback(layer)
    assert (codes_of(cache, new) == new % 1000).all()
