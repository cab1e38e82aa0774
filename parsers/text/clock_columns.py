"""The first time of day on each of many lines, found in bulk.

Whether that time is the line's clock, and on which day, depends on what is printed around it. Lines
that agree in that have the same key, so the plain reader need be asked about only one of them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_PAD = 16
_MAX_COLUMN = 600
_DIGITS_OF_TIME = np.array([-2, -1, 1, 2, 4, 5])[:, None]  # from the first colon
_SECONDS = np.array([36000, 3600, 600, 60, 10, 1], np.float64)
_DECIMALS = 6
_MIX = np.uint64(0x9E3779B97F4A7C15)


class TimesOfDay(NamedTuple):
    indexes: NDArray[np.intp]  # of the lines that have one
    seconds: NDArray[np.float64]  # since midnight
    keys: NDArray[np.uint64]


def times_of_day(data: bytes, starts: NDArray[np.int64]) -> TimesOfDay:
    padded = b"".join((bytes(_PAD), data, bytes(_PAD)))
    text = np.frombuffer(padded, np.uint8)
    colons = np.flatnonzero(text == ord(":"))
    at = colons[:-1][np.diff(colons) == len("00:")]
    digits = text[at + _DIGITS_OF_TIME] - np.uint8(ord("0"))
    valid = np.flatnonzero((digits < 10).all(axis=0))
    indexes = starts.searchsorted(at[valid] - _PAD, "right") - 1
    columns = at[valid] - _PAD - starts[indexes]
    firsts = (np.diff(indexes, prepend=-1) > 0) & (columns < _MAX_COLUMN)
    valid, indexes, columns = valid[firsts], indexes[firsts], columns[firsts]
    at, seconds = at[valid], _SECONDS @ digits[:, valid]

    after = text[at + 6]
    going_on = (after == ord(".")) | (after == ord(","))
    for place in range(1, _DECIMALS + 1):
        digit = text[at + 6 + place] - np.uint8(ord("0"))
        going_on &= digit < 10
        seconds += digit * going_on * 10.0**-place

    # The date and the hour, less any bytes of the line before; the column; and AM or PM.
    words = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    afternoon = (text[at + 7] == ord("P")) & (after == ord(" "))
    keys = np.where(afternoon, 2 * columns + 1, 2 * columns).astype(np.uint64)
    for back in (13, 8):
        outside = 8 * np.clip(back - columns, 0, 8).astype(np.uint64)
        keys = (keys * _MIX ^ words[at - back] >> outside) * _MIX
        keys ^= keys >> np.uint64(29)
    return TimesOfDay(indexes, seconds, keys)
