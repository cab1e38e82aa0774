"""Fold a CI log into steps, files and tests, and find the line that explains its failure.

The public API is what `__all__` names. Every module below this one is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from logtui.version import VERSION

if TYPE_CHECKING:
    from logtui.api import read
    from logtui.query.comparing.history import SeenBefore
    from logtui.query.entries import (
        Anomaly,
        Attempt,
        Changes,
        Failure,
        File,
        HostRanks,
        Job,
        Metric,
        NetworkSetting,
        RankState,
        Reason,
        Report,
        SettingChange,
        Step,
        Test,
    )
    from logtui.sources.errors import InputError

__all__ = [
    "Anomaly",
    "Attempt",
    "Changes",
    "Failure",
    "File",
    "HostRanks",
    "InputError",
    "Job",
    "Metric",
    "NetworkSetting",
    "RankState",
    "Reason",
    "Report",
    "SeenBefore",
    "SettingChange",
    "Step",
    "Test",
    "read",
]
__version__ = VERSION
_HOMES = {"read": "logtui.api", "InputError": "logtui.sources.errors"}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `logtui --help` does not wait for numpy.
    if name not in __all__:
        raise AttributeError(f"module 'logtui' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "logtui.query.entries")), name)
