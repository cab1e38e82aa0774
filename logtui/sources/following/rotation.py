"""Tells a log's rotated copies, such as `job.log.1` or `job.log-20260102.gz`, from new logs."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

# A file that has the same bytes as before at its start and at its old end has only grown.
FINGERPRINT_BYTES = 1024

_ROTATED = r"(?:[.-]\d[\d_T.:-]{0,25}?|\.old)?(?:\.(?:gz|zst|xz|bz2))?$"

Read = Callable[[int, int], bytes]


def unrotated(path: str) -> str:
    """The path of the log that this would be a rotated copy of; otherwise the same path."""
    folder, name = os.path.split(path)
    return os.path.join(folder, name[:1] + re.sub(_ROTATED, "", name[1:], count=1))


def rotated_copies(folder: str) -> dict[str, list[str]]:
    """By the path of the log, going by names alone."""
    copies = defaultdict(list)
    with suppress(OSError):
        for name in os.listdir(folder or os.curdir):
            path = os.path.join(folder, name)
            if (log := unrotated(path)) != path:
                copies[log].append(path)
    return copies


class Fingerprint(NamedTuple):
    """Of what has been read from a file."""

    size: int
    first: bytes
    last: bytes
    read: Read  # short where the text is no longer at hand

    def shared_with(self, read: Read, size: int) -> int:
        """The length of the shorter of two texts, if the other begins with it; otherwise 0."""
        size = min(size, self.size)
        length = min(size, FINGERPRINT_BYTES)
        if read(0, length) != self.first[:length]:
            return 0
        own = self.last if size == self.size else self.read(size - length, length)
        return size if read(size - length, length) == own else 0
