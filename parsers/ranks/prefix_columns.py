"""Finds the prefixes of many lines with one match of the pattern.

The pattern treats all digits alike. So lines whose first bytes differ only in their digits, which
have one *shape*, hold their prefixes in the same columns, and numpy can cut those out of them all.
This is only a fast path: it leaves the lines of rare shapes to the pattern.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from logtui.parsers.engine.chunk import Numbers
from logtui.parsers.text.layers import FIXED_STAMP
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import ANY_CLOCK

# A narrow window sees fewer shapes; the wider ones are for the lines that it cannot decide.
WIDTHS = (32, 64, 128)
# For fewer lines than this, finding a shape's columns costs more than matching each line.
MIN_LINES = 4
_SLOT_BITS = 15

# The start of a builder's label, an envelope, PALS's label or a clock, cut off by the window.
_UNFINISHED = (
    r"(?:(?:[@#?\d\x80-\xff]|//)[^ ]*+|#[\d. ]++|[\w.-]++ \d++"
    rf"|{ANY_CLOCK}[^ ]*+(?: \[.*+| |))\Z"
)
# Text that is no prefix, however it goes on.
_PLAIN = lazy(
    rf"(?!{_UNFINISHED})".encode() + rb" *+(?:[\w.:+-]*+[^\s\[\](]|\[[\d: -]++,\d++\] "
    rb"|(?!P\d|[IWEF]\d{4} |[A-Z][a-z]{2} [A-Z])[\w.:+-]++ ++[^\s|\[])"
)

PID_OF_SIGNATURE = lazy(rb"(?!ProcessGroup)(?:\[?[\w.-]++:|\()?+(\d{1,9}+)")

Bytes = NDArray[np.uint8]


class Cut(NamedTuple):
    lines: Numbers
    keys: NDArray[np.uint64]  # equal where the lines' prefixes are
    pid_columns: Numbers  # of pids that are left out of the keys, or -1


def cut_prefixes(
    data: bytes, starts: Numbers, pattern: re.Pattern[bytes], keep_pids: bool = True
) -> Iterator[Cut]:
    """Line `i` starts at `starts[i]`. A key is made of the pattern's groups."""
    array = np.frombuffer(data, np.uint8)
    lines, lengths = np.arange(len(starts) - 1), np.diff(starts)
    stamped = data[: len(FIXED_STAMP)].endswith(b"Z ")  # then the narrowest would see only that
    for width in WIDTHS[1:] if stamped else WIDTHS:
        lines = lines[starts[lines] + width <= len(data)]
        if len(lines) < MIN_LINES:
            return
        heads = sliding_window_view(array, width)[starts[lines]]
        heads *= _first_columns(width).take(np.minimum(lengths[lines], width), axis=0)
        digits = heads - np.uint8(ord("0"))
        digits *= digits < 10
        shape_of, examples = _common_shapes(_hashes(heads - digits))
        shapes = len(examples) + 1  # the last stands for all the rare ones
        masks = np.zeros((shapes, width), np.uint8)
        decided = np.zeros(shapes, bool)
        pid_columns = np.full(shapes, -1)
        for shape, example in enumerate(examples.tolist()):
            if match := _decide(heads[example].tobytes(), pattern):
                decided[shape] = True
                for low, high in match.regs[1:]:
                    if low < high:
                        masks[shape, low:high] = 1
                if not keep_pids and (pid := PID_OF_SIGNATURE.match(match["signature"])):
                    pid_columns[shape] = match.start("signature") + pid.start(1)
                    digits_at = [digit.start() for digit in re.finditer(rb"\d", match["signature"])]
                    masks[shape, np.add(digits_at, match.start("signature"))] = 0
        heads *= masks.take(shape_of, axis=0)
        done = decided[shape_of]
        yield Cut(lines[done], _hashes(heads)[done], pid_columns[shape_of[done]])
        lines = lines[~done & (shape_of < len(examples))]


def _common_shapes(hashes: NDArray[np.uint64]) -> tuple[Numbers, Numbers]:
    """A number for each line's shape, and a line of each common one. Rare ones share the last.

    A table is quicker than sorting. A shape that loses its slot to another only counts as rare.
    """
    slots = (hashes >> (64 - _SLOT_BITS)).astype(np.intp)
    last_in_slot = np.empty(1 << _SLOT_BITS, np.intp)
    last_in_slot[slots] = np.arange(len(slots))
    example_of = last_in_slot[slots]
    is_like = hashes[example_of] == hashes
    examples = np.flatnonzero(np.bincount(example_of[is_like]) >= MIN_LINES)
    numbers = np.full(len(slots), len(examples))
    numbers[examples] = np.arange(len(examples))
    return np.where(is_like, numbers[example_of], len(examples)), examples


def _decide(head: bytes, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
    """The match on a line's first bytes, if the rest of the line could not change it."""
    match = pattern.match(head)
    if not match or b"\n" in head:
        return match
    signature = match["signature"]
    signed = signature and not signature.startswith(b"ProcessGroup")  # c10d's may go on
    ended = signed or signature.endswith(b"]") or _PLAIN.match(head, match.end())
    return match if ended and match.end() < len(head) else None


def _hashes(rows: Bytes) -> NDArray[np.uint64]:
    words = rows.view(np.uint32)
    hashes: NDArray[np.uint64] = np.einsum("ij,j->i", words, _factors()[: words.shape[1]])
    return hashes


@cache
def _factors() -> NDArray[np.uint64]:
    # Python seeds the hashes of strings anew in each process, so no log can be made to collide.
    return np.array([hash(f"factor {i}") for i in range(WIDTHS[-1] // 4)]).view(np.uint64)


@cache
def _first_columns(width: int) -> Bytes:
    """Row `n` keeps the first `n` bytes."""
    return np.tri(width + 1, width, -1, np.uint8)
