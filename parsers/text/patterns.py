"""logtui's own patterns, compiled on first use: a log needs few, and all would slow start-up.

Python's compiler is written in Python, and even those few take a third of an everyday run. So the
*programs* that it makes can be kept between runs.
"""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, AnyStr, cast

from logtui.model.journal import Shared

# By source, the arguments from which `re`'s engine makes a pattern. None: they are not kept.
programs: dict[str | bytes, tuple[Any, ...]] | None = None


class _Lazy(Shared):
    def __init__(self, source: str | bytes) -> None:
        self._source = source

    def __getattr__(self, name: str) -> object:
        value = getattr(_compiled(self._source), name)
        setattr(self, name, value)  # later uses no longer come through here
        return value


def lazy(source: AnyStr) -> re.Pattern[AnyStr]:
    """Use like `re.compile(source)`, but never on a log's or a user's text. Flags go inline."""
    return cast("re.Pattern[AnyStr]", _Lazy(source))


def _compiled(source: str | bytes) -> object:
    if programs is not None:
        with suppress(Exception):  # these parts of `re` are private, and a later Python may differ
            if source not in programs:
                programs[source] = _program(source)
            return sys.modules["_sre"].compile(source, *programs[source])
    return re.compile(source)


def _program(source: str | bytes) -> tuple[Any, ...]:
    parsed = sys.modules["re._parser"].parse(source)
    code = list(map(int, sys.modules["re._compiler"]._code(parsed, 0)))
    state = parsed.state
    names = {index: name for name, index in state.groupdict.items()}
    by_index = tuple(map(names.get, range(state.groups)))
    return int(state.flags), code, state.groups - 1, state.groupdict, by_index


@cache
def linear(source: str) -> Callable[[bytes], object]:
    """RE2's `search`. It makes one pass, however many alternatives there are."""
    import re2

    return cast("Callable[[bytes], object]", re2.compile(source.encode()).search)
