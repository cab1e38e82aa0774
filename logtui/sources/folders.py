"""Lists the files of a folder, in the order that a person would number them."""

import os
import re
import time
from collections import deque
from collections.abc import Sequence

from logtui.sources.errors import InputError
from logtui.sources.limits import MAX_FILES

# Some file systems keep times so coarsely that a folder can change again within the same tick.
CLOCK_TICK_SECONDS = 2.0
# Models and packages, which inside may be ordinary archives with text in them.
_DATA_ENDINGS = (
    *(".pt", ".pt2", ".pth", ".pth.tar", ".ckpt", ".distcp", ".keras", ".nemo", ".mar", ".npz"),
    *(".pkl", ".pkl.gz", ".whl", ".egg", ".jar", ".war", ".apk", ".conda", ".xlsx", ".docx"),
)
_LOG_ENDINGS = (".log", ".out", ".err")
# Hidden folders in which a log is a tool's own, or an old copy of one that lies outside.
_TOOL_FOLDERS = frozenset(
    {".git", ".venv", ".tox", ".cache", ".snapshot", ".zfs", ".ipynb_checkpoints", "__MACOSX"}
)


def natural(path: str) -> list[list[str | int]]:
    """A sort key that puts rank2 before rank10."""
    return [
        [
            int(run) if index % 2 else run
            for index, run in enumerate(re.split(r"([0-9]{1,99})", part))
        ]
        for part in path.lower().replace(os.sep, "/").split("/")
    ]


def in_reading_order(paths: Sequence[str]) -> list[str]:
    """The order given, unless it is a shell's alphabetical one, with rank10 before rank2."""
    given = list(dict.fromkeys(paths))
    as_collated = sorted(given, key=lambda path: re.sub(r"[\W_]", "", path.lower()))
    return sorted(given, key=natural) if given in (sorted(given), as_collated) else given


def is_named_as_data(path: str) -> bool:
    return path.lower().endswith(_DATA_ENDINGS)


def is_left_out(path: str) -> bool:
    """For a file's path within a folder or archive. Of what is hidden, only logs are read."""
    parts = [part for part in path.replace(os.sep, "/").split("/") if part not in (".", "..")]
    if not _TOOL_FOLDERS.isdisjoint(parts) or os.path.basename(path).startswith("._"):
        return True
    return any(part.startswith(".") for part in parts) and not _is_named_as_log(path)


def _is_named_as_log(path: str) -> bool:
    return path.lower().endswith(_LOG_ENDINGS) and os.path.basename(path) != "a.out"


def skipped(paths: Sequence[str], why: str) -> tuple[str, bool]:
    """The notice, and whether input is lost. A binary file is no loss, unless named as a log."""
    shown = ", ".join(paths[:3]) + (", ..." if len(paths) > 3 else "")
    notice = f"skipped {len(paths):,} {why} file{'s' if len(paths) > 1 else ''}: {shown}"
    return notice, why != "binary" or any(map(_is_named_as_log, paths))


class Listing:
    """The regular files under a folder. Links are followed, and each folder is read once."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.unreadable: list[str] = []  # folders; only appended to
        self._files: set[str] = set()
        self._real_folders = {os.path.realpath(root)}
        # For each folder: its time of change, and when that was first seen, or -1 if long ago.
        self.folders: dict[str, tuple[int, float]] = {root: (-1, 0.0)}

    def folder_of(self, path: str) -> str:
        """The nearest that is known of those around a path under the root."""
        while (parent := os.path.dirname(path)) != path and parent not in self.folders:
            path = parent
        return parent if parent in self.folders else self.root

    def new_files(self, within: str) -> list[str]:
        """The files that no earlier call gave. Only folders that have changed are read again."""
        found: list[str] = []
        folders, now = deque([within]), time.monotonic()
        links: deque[str] = deque()  # they come last, so that a folder keeps its own name
        while folders or links:
            folder = (folders or links).popleft()
            try:
                if self._is_known_or_new(folder) and self._may_have_changed(folder, now):
                    self._read(folder, found, folders, links)
            except PermissionError:
                if folder not in self.unreadable:
                    self.unreadable.append(folder)
            except OSError:
                continue  # it has been deleted, and may come back
        return sorted(found, key=lambda path: (natural(path), path))

    def _is_known_or_new(self, folder: str) -> bool:
        """False for a second way into a folder, and for a link back up, which makes a loop."""
        if folder in self.folders:
            return True
        real = os.path.realpath(folder)
        starts = map(os.path.realpath, (self.root, os.path.dirname(folder)))
        leads_up = any(start.startswith(os.path.join(real, "")) for start in starts)
        if leads_up or real in self._real_folders:
            return False
        self._real_folders.add(real)
        self.folders[folder] = -1, 0.0
        return True

    def _may_have_changed(self, folder: str, now: float) -> bool:
        changed = os.stat(folder).st_mtime_ns
        known, since = self.folders[folder]
        if changed == known and since < 0:
            return False
        if changed != known:
            since = now
        settled = now - since > CLOCK_TICK_SECONDS
        self.folders[folder] = changed, -1.0 if settled else since
        return True

    def _read(self, folder: str, found: list[str], folders: deque[str], links: deque[str]) -> None:
        with os.scandir(folder) as entries:
            for entry in entries:
                path = entry.path.removeprefix(os.curdir + os.sep)
                if entry.name in _TOOL_FOLDERS or path in self._files or path in self.folders:
                    continue
                if os.path.isdir(path):
                    (links if entry.is_symlink() else folders).append(path)
                elif _is_file_or_broken_link(path) and not is_left_out(self._within(path)):
                    self._files.add(path)
                    found.append(path)
                if max(len(self._files), len(self.folders)) > MAX_FILES:
                    raise InputError(
                        f"{self.root}: has more than {MAX_FILES:,} files; name the ones to read"
                    )

    def _within(self, path: str) -> str:
        return path.removeprefix(os.path.join(self.root, "").removeprefix(os.curdir + os.sep))


def _is_file_or_broken_link(path: str) -> bool:
    """A broken link may have led to a job's logs, so it is reported as unreadable."""
    return os.path.isfile(path) or (os.path.islink(path) and not os.path.exists(path))
