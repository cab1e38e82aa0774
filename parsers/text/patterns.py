"""Patterns that compile on first use: a log needs few, and compiling all would slow start-up."""

import re
from typing import AnyStr, cast

from logtui.model.journal import Shared


class _Lazy(Shared):
    def __init__(self, source: str | bytes) -> None:
        self._source = source

    def __getattr__(self, name: str) -> object:
        value = getattr(re.compile(self._source), name)
        setattr(self, name, value)  # later uses no longer come through here
        return value


def lazy(source: AnyStr) -> re.Pattern[AnyStr]:
    """Use like `re.compile(source)`. Flags go inline: `(?i)`."""
    return cast("re.Pattern[AnyStr]", _Lazy(source))
