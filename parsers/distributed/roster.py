"""One source's speakers: one for each distinct tag, found through a cache of raw prefixes."""

import numpy as np

from logtui.model.speakers import BACKENDS, NO_RANK, NOBODY
from logtui.model.tree import Tree
from logtui.parsers.chunk import Chunk
from logtui.parsers.distributed import prefixes
from logtui.parsers.distributed.prefixes import CLOCK, SIGNATURE, STACK, Style, Tag
from logtui.parsers.distributed.sweep import Numbers, Shared, Sweep, span
from logtui.parsers.patterns import lazy

# About 30 MB, and room for 4,096 ranks with several threads and loggers each.
MAX_CACHED_PREFIXES = 100_000
# With a marker on more than one line in this many, it is quicker to read all the lines.
_DENSE = 8

# The hidden prefixes of `envelope`, as they are in the raw bytes.
_TIMESTAMP = (
    r"(?:\d{4}-\d\d-\d\dT[\d:.]{8,18}+Z (?:[0-9a-f]{2}[OE][ +]|)"
    r"|\[\d{4}-\d\d-\d\dT[\d:.]{8,18}+Z\] |\d\d:\d\d:\d\d  ?+|)"
)
_REST = rf"({STACK})(?:{CLOCK}|)({SIGNATURE}|)[^\n]*+\n"
_LINE = lazy(rf"(?m){_TIMESTAMP}{_REST}".encode())
_COLUMNS = lazy(rb"(?m)^[^\t\n]{1,300}+\t[^\t\n]{0,500}+\t(?=\d{4}-\d\d-\d\dT)")
_COLOUR = lazy(rb"\x1b(?:\[[0-9;]{0,32}+m|_bk;t=\d{13}\x07)")
_BOM = "\ufeff".encode()

_START = r"(?:^|Z\]? |Z \w\w[OE][ +]|^\d\d:\d\d:\d\d  ?|\x07)(?:\xef\xbb\xbf|\x1b\[[0-9;]*m)*"
# Every line that has a tag or a library holds one of these.
_MARKERS = Sweep(
    r"\d\]:",
    r"<std(?:out|err|diag)>:",
    r"\[rank: \d",
    r"\[pod/",
    r"pid=\d",
    r"NCCL (?:INFO|WARN|TRACE)",
    r"\|CCL_",
    r"ProcessGroup\w+\.cpp:",
    r"[IWEF]\d{4} \d\d:",
    r"\d +\|\s",
    rf"{_START}(?:P\d+)? *\d+:\s",
    rf"{_START}[a-z\d][\w.-]*\d:\s",
    rf"{_START}\[\d+\] ",
    r":\d{5,9}\] ",
    r"\d *:[\w-]+\] ",
)


class Codes:
    """What the cache knows of each line's prefix, unpacked."""

    def __init__(self, packed: Numbers) -> None:
        self.speakers = packed & 0xFFFFFFFF
        self.libraries = packed >> 32 & 0xF
        self.styles = packed >> 36 & 0xF
        self.numbers = packed >> 40  # of labels that are numbers


def library_code(library: str) -> int:
    return BACKENDS.index(library) + 1 if library else 0


class Roster(Shared, dict[tuple[bytes, bytes], int]):
    """As a dict, it maps a raw stack and signature to their packed `Codes`."""

    def __init__(self, tree: Tree, base: Tag) -> None:
        self._tree = tree
        self.base = base  # what the source's name says of all its lines
        self.tags: dict[int, Tag] = {NOBODY: Tag()}  # by speaker
        self._speakers: dict[Tag, int] = {Tag(): NOBODY}

    def speaker(self, tag: Tag) -> int:
        speaker = self._speakers.get(tag)
        if speaker is None:
            process = f"{tag.host}:{tag.pid}" if tag.host else ""
            speaker = self._tree.speakers.add(tag.rank, process)
            self._tree.journal.put(self._speakers, tag, speaker)
            self._tree.journal.put(self.tags, speaker, tag)
        return speaker

    def read(self, chunk: Chunk, start: int, stop: int) -> tuple[Numbers, Codes]:
        """The indexes of the lines that may have a prefix, and the codes of each."""
        lines = _MARKERS.lines(chunk, start, stop, (stop - start) // _DENSE)
        if lines is None:
            lines, data = np.arange(start, stop), span(chunk, start, stop)
        else:
            bounds = map(slice, chunk.starts[lines].tolist(), chunk.starts[lines + 1].tolist())
            data = b"".join(map(chunk.data.__getitem__, bounds))
        if b"\x1b" in data:
            data = _COLOUR.sub(b"", data)
        if _BOM[:1] in data:
            data = data.replace(_BOM, b"")
        if b"\t" in data:
            data = _COLUMNS.sub(b"", data)
        if len(self) > MAX_CACHED_PREFIXES and not self._tree.journal.recording:
            self.clear()
        found = _LINE.findall(data) if data else []
        return lines, Codes(np.fromiter(map(self.__getitem__, found), np.int64, len(lines)))

    def __missing__(self, prefix: tuple[bytes, bytes]) -> int:
        tag, library = prefixes.read(*(part.decode("latin-1") for part in prefix))
        if tag.rank == NO_RANK:
            tag = tag._replace(rank=self.base.rank)
        if tag.local == NO_RANK:
            tag = tag._replace(role=self.base.role, local=self.base.local)
        number = int(tag.label) if tag.style in (Style.SRUN, Style.MPICH) else 0
        code = self.speaker(tag) | library_code(library) << 32 | tag.style << 36 | number << 40
        self._tree.journal.put(self, prefix, code)
        return code
