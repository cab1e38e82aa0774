"""How often the provisional cause is the final one, on your logs padded with passing output.

The padded logs exist only as sources that repeat the padding; nothing is written to disk.
"""

from collections import Counter
from itertools import islice
from pathlib import Path

from benchmarks import workloads
from logtui.first_look.look import FirstLook
from logtui.loading.log import Log
from logtui.model.lines import Source
from logtui.model.status import Verdict
from logtui.sources.base import Inputs

# By a log's verdict without the padding, which can make a job seem to have gone on from an error.
_ROWS = {
    Verdict.FAILED: "failed: the whole fold's cause, or none if that has none",
    Verdict.PASSED: "green: none is ever shown",
}
_OTHERS = "incomplete, or no verdict: none is ever shown"


class Padded(Source):
    def __init__(self, log: bytes, padding: bytes, copies: int) -> None:
        """There are `copies` of the padding on each side."""
        self._log, self._padding, self._side = log, padding, copies * len(padding)
        self.name, self.size, self.ended = "padded.log", 2 * self._side + len(log), True
        self.lines_before = copies * padding.count(b"\n")

    def read(self, offset: int, length: int) -> bytes:
        stop, pieces = min(offset + length, self.size), []
        while offset < stop:
            within = offset - self._side
            if 0 <= within < len(self._log):
                pieces.append(self._log[within : within + stop - offset])
            else:
                start = (offset if within < 0 else within - len(self._log)) % len(self._padding)
                pieces.append(self._padding[start : start + stop - offset])
            offset += len(pieces[-1])
        return b"".join(pieces)


def measure(paths: list[Path], padding: Path | None, size: int) -> None:
    """The final cause comes from a copy with the padding once on each side, to save time."""
    generated = "".join(islice(workloads.GENERATED["A"].body(), 2)).encode()
    pad = padding.read_bytes() if padding else generated
    tally: Counter[tuple[str, bool]] = Counter()
    for path in paths:
        data = path.read_bytes().removesuffix(b"\n") + b"\n"
        final = _final(Padded(data, pad, 1))
        shown = _provisional(Padded(data, pad, max(size // 2 // len(pad), 1)))
        right = shown[-1:] == [final] if final is not None else not shown
        tally[_ROWS.get(_verdict(data), _OTHERS), right] += 1
        if not right:
            print(f"{path.name}: provisional lines {shown}, final line {final}", flush=True)
    print(f"\n| padded to {size // 10**6} MB | logs | right | share |\n|---|---|---|---|")
    for name in (*_ROWS.values(), _OTHERS):
        hits, total = tally[name, True], tally[name, True] + tally[name, False]
        print(f"| {name} | {total} | {hits} | {hits / max(total, 1):.0%} |")


def _verdict(data: bytes) -> Verdict:
    outcome = Log(Inputs("log", [Padded(data, b"", 0)])).load().outcome
    return outcome.verdict if outcome else Verdict.UNKNOWN


def _final(source: Padded) -> int | None:
    outcome = Log(Inputs(source.name, [source])).load().outcome
    if outcome is None or outcome.verdict is not Verdict.FAILED:
        return None
    return outcome.failures[0].line + 1 - source.lines_before


def _provisional(source: Padded) -> list[int]:
    """Each line that the viewer would go to, in turn."""
    log = Log(Inputs(source.name, [source]))
    log.poll()
    while not log.indexed:
        log.index()
    look, shown = FirstLook(log), []
    while not look.done:
        look.step()
        if look.cause:
            shown.append(look.cause.line + 1 - source.lines_before)
    return [line for n, line in enumerate(shown) if shown[n + 1 : n + 2] != [line]]
