"""A number for each test's name, worked out in bulk: a log can name millions of tests."""

import numpy as np
from numpy.typing import NDArray

from logtui.model.tree import Tree
from logtui.parsers.text.patterns import lazy

# For each line, the id that it starts with, after any stamp; or nothing.
_ID = lazy(rb"(?m)^(?:\d[\d:.TZ-]{19,40}+ )?+(?:([\w./-]++::[!-~]++) )?+.*+\n")


def name_hashes(tree: Tree, tests: NDArray[np.intp]) -> NDArray[np.int64]:
    """Equal names give equal numbers, within one process."""
    hashes, lines = np.zeros(len(tests), np.int64), tree.lines  # 0 is the hash of no name
    places = np.flatnonzero(tree.named_by_line(tests))
    places = places[np.argsort(tree.firsts.array[tests[places]], kind="stable")]
    firsts = tree.firsts.array[tests[places]]
    done = 0
    while done < len(firsts):
        block = lines.blocks[lines.block_index(int(firsts[done]))]
        inside = slice(done, done := int(firsts.searchsorted(np.int32(block.stop))))
        raws = lines.data(block).split(b"\n")
        if len(raws) == block.size + 1:  # or its text is gone
            named = map(raws.__getitem__, (firsts[inside] - block.first).tolist())
            hashes[places[inside]] = list(map(hash, _ID.findall(b"\n".join([*named, b""]))))
    rest = np.flatnonzero(hashes == 0)
    hashes[rest] = [hash(tree.name(test).encode()) for test in tests[rest].tolist()]
    return hashes
