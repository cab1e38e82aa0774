"""Whether labels such as ` 3: `, `[3] ` and `worker-3  | ` come from a launcher.

The same shapes number the frames of a Rust backtrace, the tests of `ctest -V` and the rows of a
table. A launcher's labels are on most lines, start from 0 and repeat in no particular order.
"""

from collections import Counter

import numpy as np

from logtui.parsers.engine.chunk import Numbers
from logtui.parsers.text.tags import Style

# A launcher labels every line of the job, but a batch script prints lines of its own around them.
MIN_SHARE = 0.25
MIN_DISORDER = 2


class Labels:
    def __init__(self) -> None:
        self.lines = 0
        self.labelled: Counter[int] = Counter()  # by style
        # By style: labels right below another one that do not simply count on from it.
        self.disorder: Counter[int] = Counter()
        self._last = (-2, 0, 0)  # the line, style and number of the latest label

    def count(self, lines: Numbers, styles: Numbers, numbers: Numbers, total: int) -> None:
        self.lines += total
        where = np.flatnonzero(styles != 0)
        if not len(where):
            return
        columns = zip(self._last, (lines, styles, numbers), strict=True)
        lines, styles, numbers = (np.concatenate(([last], new[where])) for last, new in columns)
        self._last = int(lines[-1]), int(styles[-1]), int(numbers[-1])
        odd = (np.diff(lines) == 1) & (np.diff(styles) == 0) & (np.diff(numbers) != 1)
        self.labelled.update(dict(enumerate(np.bincount(styles[1:]).tolist())))
        self.disorder.update(dict(enumerate(np.bincount(styles[1:][odd]).tolist())))

    def widespread(self, style: Style) -> bool:
        return self.labelled[style] >= MIN_SHARE * self.lines

    def disordered(self, style: Style) -> bool:
        return self.disorder[style] >= MIN_DISORDER
