"""Starts the viewer on the terminal."""

from logtui.log import Log
from logtui.query.baseline import Baseline
from logtui.query.filters import Filter


def view(
    log: Log, wanted: Filter, baseline: Baseline | None, follow: bool, line: tuple[int, int] | None
) -> int:
    raise NotImplementedError
