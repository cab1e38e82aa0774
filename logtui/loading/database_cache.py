"""Keeps Hyperscan's databases between runs: compiling them is a tenth of an everyday start.

They hold logtui's own patterns and nothing of any log. Whatever is wrong with the folder or with a
file in it costs only the time to compile again.
"""

import os
import sys
from contextlib import suppress

# One for each mix of formats that has been seen, of about 200 KB. The least recently used go.
MAX_FILES = 100


class DatabaseCache:
    def __init__(self) -> None:
        if sys.platform == "win32":
            usual = os.environ.get("LOCALAPPDATA", "~")
        else:
            usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
        around = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(usual)
        self._folder = os.path.join(around, "logtui", "databases")

    def load(self, key: str) -> bytes | None:
        with suppress(OSError):
            if self._is_private():
                with open(path := os.path.join(self._folder, key), "rb") as file:
                    data = file.read()
                with suppress(OSError):
                    os.utime(path)
                return data
        return None

    def save(self, key: str, data: bytes) -> None:
        if not os.path.isabs(self._folder):  # there is no home folder
            return
        with suppress(OSError):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            if self._is_private():
                path = os.path.join(self._folder, key)
                with open(unfinished := f"{path}.{os.getpid()}", "wb") as file:
                    file.write(data)
                os.replace(unfinished, path)
                self._drop_oldest()

    def _is_private(self) -> bool:
        """Hyperscan trusts what it loads, so no one else may be able to write there."""
        status = os.stat(self._folder)
        return sys.platform == "win32" or (
            status.st_uid == os.getuid() and not status.st_mode & 0o022
        )

    def _drop_oldest(self) -> None:
        files = sorted(os.scandir(self._folder), key=lambda file: file.stat().st_mtime)
        for file in files[:-MAX_FILES]:
            os.unlink(file)
