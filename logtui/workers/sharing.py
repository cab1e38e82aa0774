"""Which sources are worth sending to workers, and to how many."""

import os
import sys
from collections.abc import Mapping

from logtui.model.lines import Source

# Sending a smaller source, and grafting its tree, costs nearly as much as folding it.
MIN_SOURCE_BYTES = 128 << 10
# A worker takes as long to start as this much takes to fold.
MIN_BYTES_PER_WORKER = 16 << 20
# Each takes about 100 MB, and logtui itself could not keep more of them supplied.
MAX_WORKERS = 8


def share_out(sources: Mapping[int, Source]) -> tuple[dict[int, Source], int]:
    """The count is 0 where one process is as quick."""
    shared = {index: each for index, each in sources.items() if each.size >= MIN_SOURCE_BYTES}
    sizes = sorted(source.size for source in shared.values())
    # The largest has one worker to itself, so it is the rest that can save time.
    worth = 1 + sum(sizes[:-1]) // MIN_BYTES_PER_WORKER
    count = min(worth, len(sizes), usable_cores(), MAX_WORKERS)
    return shared, count if count > 1 else 0


def usable_cores() -> int:
    # On Windows a worker cannot tell that logtui has gone, and a frozen program is no interpreter.
    if sys.platform == "win32" or getattr(sys, "frozen", False) or not sys.executable:
        return 1
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
