"""Keeps Hyperscan's databases and `re`'s programs between runs: compiling is half of a short one.

They hold logtui's own patterns and nothing of any log. Whatever is wrong with the folder or with a
file in it costs only the time to compile again.
"""

import marshal
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from logtui.parsers.engine.matcher import Matcher
from logtui.parsers.text import patterns
from logtui.version import VERSION

# One for each mix of formats that has been seen, of about 200 KB. The least recently used go.
MAX_FILES = 100
_PROGRAMS = f"programs-{zlib.crc32(f'{VERSION} {sys.version}'.encode()):x}"


@contextmanager
def keeping_compiled() -> Iterator[None]:
    """Meanwhile, patterns come from the cache. New ones go into it."""
    cache = Matcher.cache = CompileCache()
    programs = patterns.programs = _kept_programs(cache)
    known = len(programs)
    yield
    if len(programs) > known:
        data = marshal.dumps(_kept_programs(cache) | programs)  # another run may have added some
        cache.save(_PROGRAMS, zlib.crc32(data).to_bytes(4) + data)


def _kept_programs(cache: "CompileCache") -> dict[Any, Any]:
    kept = cache.load(_PROGRAMS) or b""
    is_whole = len(kept) > 4 and zlib.crc32(kept[4:]).to_bytes(4) == kept[:4]
    return marshal.loads(kept[4:]) if is_whole else {}


class CompileCache:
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
        """What is loaded is trusted, so no one else may be able to write there."""
        status = os.stat(self._folder)
        return sys.platform == "win32" or (
            status.st_uid == os.getuid() and not status.st_mode & 0o022
        )

    def _drop_oldest(self) -> None:
        files = sorted(os.scandir(self._folder), key=lambda file: file.stat().st_mtime)
        for file in files[:-MAX_FILES]:
            os.unlink(file)
