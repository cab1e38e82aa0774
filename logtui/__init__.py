"""Fold a CI log into steps, files and tests, and find the line that explains its failure.

The public API is what `__all__` names. Every module below this one is private.
"""

from typing import TYPE_CHECKING

from logtui.version import VERSION

if TYPE_CHECKING:
    from logtui.api import (
        Anomaly,
        Attempt,
        Failure,
        File,
        HostRanks,
        InputError,
        Job,
        Metric,
        NetworkSetting,
        RankState,
        Reason,
        Report,
        SeenBefore,
        Step,
        Test,
        read,
    )

__all__ = [
    "Anomaly",
    "Attempt",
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
    "Step",
    "Test",
    "read",
]
__version__ = VERSION


def __getattr__(name: str) -> object:
    # Imported on first use, so that `logtui --help` does not wait for numpy.
    if name not in __all__:
        raise AttributeError(f"module 'logtui' has no attribute {name!r}")
    from logtui import api

    return getattr(api, name)
