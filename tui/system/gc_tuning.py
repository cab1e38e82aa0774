"""Keeps Python's search for cycles from holding up a key.

A full search goes through every object, and takes seconds with a million failures. So in the viewer
only new objects are searched unasked, and the rest wait until the user has been idle for a while.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ONLY_NEW_OBJECTS = 20_000, 1, 2**31 - 1
IDLE_SECONDS = 10.0
# Of the searches through new objects, this many go by between two full ones.
_SEARCHES_BETWEEN = 50


@contextmanager
def short_searches() -> Iterator[None]:
    before = gc.get_threshold()
    gc.set_threshold(*_ONLY_NEW_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*before)


def collect_if_due(idle_seconds: float) -> None:
    if idle_seconds >= IDLE_SECONDS and gc.get_count()[2] >= _SEARCHES_BETWEEN:
        gc.collect()
