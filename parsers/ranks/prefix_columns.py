"""Finds the prefixes of many lines with one match of the pattern.

The pattern treats all digits alike. So lines whose first bytes differ only in their digits, which
have one *shape*, hold their prefixes in the same columns, and numpy can cut those out of them all.
This is only a fast path: it leaves the lines of rare shapes to the pattern.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from logtui.parsers.engine.chunk import Numbers
from logtui.parsers.text.layers import ENVELOPE, uncaptured
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import ANY_CLOCK, CLOCK, MAX_RANK, NAMED_STACK, SIGNATURE
from logtui.parsers.text.tags import SIGNED_PIDS

# A narrow window sees fewer shapes; the wider ones are for the lines that it cannot decide.
WIDTHS = (32, 80, 160)
# For fewer lines than this, finding a shape's columns costs more than matching each line.
MIN_LINES = 4
# Nor are numpy's calls worth it for fewer than this in all, as in a small file or a live log.
_MIN_BULK = 64
_SLOT_BITS = 15

PREFIX = lazy(
    rf"(?m)(?:{uncaptured(ENVELOPE)}|\xef\xbb\xbf|){NAMED_STACK}(?:{CLOCK}|)"
    rf"(?:{SIGNATURE}|(?P<too_high>\[rank)\d{{{len(str(MAX_RANK)) + 1},20}}+\]:|)".encode()
)
_LAST_GROUPS = {*SIGNED_PIDS, "group_rank", "tp", "shard"}  # nothing is read after one of these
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

Hashes = NDArray[np.uint64]


class Cut(NamedTuple):
    lines: Numbers
    keys: Hashes  # equal where the lines' prefixes say the same
    pid_columns: Numbers  # of pids that are left out of the keys, or -1


class _Columns(NamedTuple):
    """What the prefixes of one shape say, and where."""

    text: int  # a hash of all but their digits; 0 if the window cannot decide them
    digits: bytes  # 0xFF in the column of each
    pid: int = -1


def said(match: re.Match[bytes], keep_pids: bool) -> tuple[tuple[bytes | None, ...], int]:
    """The groups of a match of `PREFIX`, and the start of a pid that is to be read apart, or -1.

    Without `keep_pids`, the groups stop at a signature's pid, which is left empty. It then only
    serves to find a rank.
    """
    if keep_pids or match.lastgroup not in SIGNED_PIDS:
        return match.groups(), -1
    pid = PREFIX.groupindex[match.lastgroup]
    return (*match.groups()[: pid - 1], b""), -1 if match["torch"] else match.start(pid)


def cut_prefixes(data: bytes, starts: Numbers, keep_pids: bool = True) -> Iterator[Cut]:
    """Line `i` starts at `starts[i]`."""
    array = np.frombuffer(data, np.uint8)
    lines, lengths = np.arange(len(starts) - 1), np.diff(starts)
    stamped = b"Z " in data[: WIDTHS[1]]  # then the narrowest would see only that
    for width in WIDTHS[1:] if stamped else WIDTHS:
        lines = lines[starts[lines] + width <= len(data)]
        if len(lines) < _MIN_BULK:
            return
        heads = sliding_window_view(array, width)[starts[lines]]
        heads *= _first_columns(width).take(np.minimum(lengths[lines], width), axis=0)
        digits = heads - np.uint8(ord("0"))
        digits *= digits < 10
        heads -= digits
        factors = _factors()[: width // 4]
        examples, shape_of = alike(np.einsum("ij,j->i", heads.view(np.uint32), factors), MIN_LINES)
        shapes = [_columns(heads[line].tobytes(), keep_pids) for line in examples.tolist()]
        texts, masks, pids = zip(*shapes, _Columns(0, bytes(width)), strict=True)  # and the rare
        keys = np.array(texts).view(np.uint64)[shape_of]
        done = keys != 0
        kept = np.frombuffer(b"".join(masks), np.uint32).reshape(len(masks), -1)
        for word in np.flatnonzero(kept.any(axis=0)):
            keys += (digits.view(np.uint32)[:, word] & kept[:, word][shape_of]) * factors[word]
        yield Cut(lines[done], keys[done], np.array(pids)[shape_of[done]])
        lines = lines[~done & (shape_of < len(examples))]


def alike(hashes: Hashes, least: int = 1) -> tuple[Numbers, Numbers]:
    """The first index of each hash that is there `least` times; for all, which of those they are.

    Rarer ones share the next number. A table is quicker than sorting; the copies of a hash that
    loses its slot to another only count as different.
    """
    slots, indexes = (hashes >> (64 - _SLOT_BITS)).astype(np.intp), np.arange(len(hashes))
    first_in_slot = np.empty(1 << _SLOT_BITS, np.intp)
    first_in_slot[slots[::-1]] = indexes[::-1]
    example_of = first_in_slot[slots]
    example_of = np.where(hashes[example_of] == hashes, example_of, indexes)
    examples = np.flatnonzero(np.bincount(example_of) >= least)
    numbers = np.full(len(hashes), len(examples))
    numbers[examples] = np.arange(len(examples))
    return examples, numbers[example_of]


@lru_cache(4096)
def _columns(shape: bytes, keep_pids: bool) -> _Columns:
    match, mask = PREFIX.match(shape), bytearray(len(shape))
    assert match  # all of it is optional
    ended = match.lastgroup in _LAST_GROUPS or _PLAIN.match(shape, match.end())
    if b"\n" not in shape and not (ended and match.end() < len(shape)):
        return _Columns(0, bytes(mask))  # the rest of the line could change the match
    groups, pid = said(match, keep_pids)
    spans = [span for span, text in zip(match.regs[1:], groups, strict=False) if text]
    for low, high in spans:
        mask[low:high] = (0xFF if byte == ord("0") else 0 for byte in shape[low:high])
    return _Columns(hash((groups, *spans)), bytes(mask), pid)


def numbers_at(data: bytes, starts: Numbers, most: int, step: int = 1) -> tuple[Numbers, Numbers]:
    """The numbers that start at these offsets, or with `step` -1 end there; and where each stops.

    It is -1 where there is no number, or one above `most`.
    """
    array, stops, values = np.frombuffer(data, np.uint8), starts, np.zeros_like(starts)
    for place in range(len(str(most)) + 1):
        digits = (array.take(stops, mode="clip") - np.uint8(ord("0"))).astype(np.int64)
        if not (inside := digits < 10).any():
            break
        longer = values * 10 + digits if step > 0 else values + digits * 10**place
        values, stops = np.where(inside, longer, values), np.where(inside, stops + step, stops)
    return np.where((stops == starts) | inside | (values > most), -1, values), stops


@cache
def _factors() -> Hashes:
    # Python seeds the hashes of strings anew in each process, so no log can be made to collide.
    return np.array([hash(f"factor {i}") for i in range(WIDTHS[-1] // 4)]).view(np.uint64)


@cache
def _first_columns(width: int) -> NDArray[np.uint8]:
    """Row `n` keeps the first `n` bytes."""
    return np.tri(width + 1, width, -1, np.uint8)
