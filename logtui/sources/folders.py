"""Lists the files of a folder, in the order that a person would number them."""

import os
import re
import time
from collections.abc import Iterable, Sequence

from logtui.sources.base import InputError
from logtui.sources.disk import unreadable
from logtui.sources.limits import MAX_FILES

# Some file systems keep times so coarsely that a folder can change again within the same tick.
CLOCK_TICK_SECONDS = 2.0
# Models and packages, which inside may be ordinary archives with text in them.
_DATA_ENDINGS = (
    *(".pt", ".pt2", ".pth", ".pth.tar", ".ckpt", ".distcp", ".keras", ".nemo", ".mar", ".npz"),
    *(".pkl", ".pkl.gz", ".whl", ".egg", ".jar", ".war", ".apk", ".conda", ".xlsx", ".docx"),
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


def skipped_notice(names: Sequence[str], why: str) -> str:
    shown = ", ".join(names[:3]) + (", ..." if len(names) > 3 else "")
    return f"skipped {len(names):,} {why} file{'s' if len(names) > 1 else ''}: {shown}"


class Listing:
    """The regular files under a folder. Hidden ones, and links to folders, are left out."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.unreadable: list[str] = []  # folders; only appended to
        self._files: set[str] = set()
        # For each folder: its time of change, and when that time was first seen.
        self._folders: dict[str, tuple[int, float]] = {root: (-1, 0.0)}
        try:
            os.scandir(root).close()
        except OSError as error:
            raise unreadable(root, error) from error

    @property
    def folders(self) -> list[str]:
        return list(self._folders)

    def folder_of(self, path: str) -> str:
        """The nearest that is known of those around a path under the root."""
        while (parent := os.path.dirname(path)) != path and parent not in self._folders:
            path = parent
        return parent if parent in self._folders else self.root

    def new_files(self, within: Iterable[str] | None = None) -> list[str]:
        """The files that no earlier call gave. Only folders that have changed are read again."""
        found: list[str] = []
        folders, now = list(self._folders if within is None else within), time.monotonic()
        for folder in folders:  # which grows on the way
            try:
                changed = os.stat(folder).st_mtime_ns
                known, since = self._folders[folder]
                if changed == known and since < 0:
                    continue
                if changed != known:
                    since = now
                settled = now - since > CLOCK_TICK_SECONDS
                self._folders[folder] = changed, -1.0 if settled else since
                self._read(folder, folders, found)
            except PermissionError:
                if folder not in self.unreadable:
                    self.unreadable.append(folder)
            except OSError:
                continue  # it has been deleted, and may come back
        return sorted(found, key=lambda path: (natural(path), path))

    def _read(self, folder: str, folders: list[str], found: list[str]) -> None:
        with os.scandir(folder) as entries:
            for entry in entries:
                path = entry.path.removeprefix(os.curdir + os.sep)
                if entry.name.startswith(".") or path in self._files or path in self._folders:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    self._folders[path] = -1, 0.0
                    folders.append(path)
                elif os.path.isfile(path):
                    self._files.add(path)
                    found.append(path)
                if max(len(self._files), len(self._folders)) > MAX_FILES:
                    raise InputError(
                        f"{self.root}: has more than {MAX_FILES:,} files; name the ones to read"
                    )
