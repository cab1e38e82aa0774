"""Tells a log's rotated copies, such as `job.log.1` or `job.log-20260102.gz`, from new logs."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import cache
from itertools import islice

from logtui.sources.disk import FINGERPRINT_BYTES

# A log may be written to for this long between its being copied and its being truncated.
_COPY_LAG_NS = 2 * 10**9
# The search for a copy holds up the viewer. Where it finds none, `begins_again` decides.
MAX_SEARCHED_FOLDERS = 100

_ROTATED = r"(?:[.-]\d[\d_T.:-]{0,25}?|\.old)?(?:\.(?:gz|zst|xz|bz2))?$"


def unrotated(path: str) -> str:
    """The path of the log that this would be a rotated copy of; otherwise the same path."""
    folder, name = os.path.split(path)
    return os.path.join(folder, name[:1] + re.sub(_ROTATED, "", name[1:], count=1))


def copies_of(path: str, written_ns: int) -> list[str]:
    """The files that may be a log's copies, by their names, and were written since it last was."""
    folder, name = os.path.split(path)
    copies = []
    for copy in files_near(folder).get(name, []):
        # In another folder, an older file of that name is likely to be another job's.
        lag = _COPY_LAG_NS if os.path.dirname(copy) == folder else 0
        with suppress(OSError):
            if copy != path and os.stat(copy).st_ctime_ns >= written_ns - lag:
                copies.append(copy)
    return copies


def is_rotation(path: str, copies: list[str]) -> bool:
    """Whether one has a rotated name. The log's own name elsewhere shows nothing by itself."""
    return any(os.path.basename(copy) != os.path.basename(path) for copy in copies)


@cache  # for one poll, so that a thousand rotated files cost one search
def files_near(folder: str) -> dict[str, list[str]]:
    """In the folder, in its parent, and in the subfolders of both: `olddir` is mostly there."""
    parent = os.path.normpath(os.path.join(folder, os.pardir))
    folders, seen, files = [folder, parent], set(), defaultdict(list)
    for index, each in enumerate(islice(folders, MAX_SEARCHED_FOLDERS)):  # it grows on the way
        if (real := os.path.realpath(each)) in seen:
            continue
        seen.add(real)
        with suppress(OSError), os.scandir(each or os.curdir) as entries:
            for entry in entries:
                path = os.path.join(each, entry.name)
                if not entry.is_dir():
                    for name in {entry.name, unrotated(entry.name)}:
                        files[name].append(path)
                elif index < 2:
                    folders.append(path)
    return files


def begins_again(old_head: bytes, new_head: bytes) -> bool | None:
    """Whether a text opens as the old one did, but for its numbers, with a line seen only there."""
    if b"\n" not in new_head.lstrip() and len(new_head) < FINGERPRINT_BYTES:
        return None  # its first line is still to come
    old, new = (re.sub(rb"\d+", b"0", head).strip().split(b"\n") for head in (old_head, new_head))
    return new[0] == old[0] and new[0] not in old[1:]
