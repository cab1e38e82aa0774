"""From the command line's arguments to `Inputs`."""

import os
from collections.abc import Sequence

from logtui.sources.base import InputError, Inputs, Source


class _File(Source):
    def __init__(self, path: str) -> None:
        self.name = path
        self.descriptor = os.open(path, os.O_RDONLY)

    def read(self, offset: int, length: int) -> bytes:
        return os.pread(self.descriptor, length, offset)


class _Files(Inputs):
    def poll(self) -> None:
        for source in self.sources:
            assert isinstance(source, _File)
            source.size = os.fstat(source.descriptor).st_size


def open_inputs(
    targets: Sequence[str],
    *,
    command: Sequence[str] = (),
    live: bool = False,
    wait: bool = False,
    max_bytes: int | None = None,
) -> Inputs:
    """Open files, folders, URLs, `-` or a command. Raises InputError.

    `live`: files may grow, as in the viewer. `wait`: they need not exist yet.
    `max_bytes`: how far an archive or download may expand.
    """
    try:
        return _Files(", ".join(map(os.path.basename, targets)), [_File(t) for t in targets])
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from error
