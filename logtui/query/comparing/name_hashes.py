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
        hashes[places[inside]] = _of_lines(
            lines.data(block), firsts[inside] - block.first, block.size
        )
    rest = np.flatnonzero(hashes == 0)
    hashes[rest] = [hash(tree.name(test).encode()) for test in tests[rest].tolist()]
    return hashes


def _of_lines(data: bytes, wanted: NDArray[np.int32], count: int) -> NDArray[np.int64] | int:
    """Of some of these `count` lines."""
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
    if len(ends) != count:  # its text is gone
        return 0
    if 2 * len(wanted) > count:
        return np.fromiter(map(hash, _ID.findall(data)), np.int64)[wanted]
    spans = zip(np.append(0, ends)[wanted].tolist(), ends[wanted].tolist(), strict=True)
    few = b"".join(data[start:stop] for start, stop in spans)
    return np.fromiter(map(hash, _ID.findall(few)), np.int64)
