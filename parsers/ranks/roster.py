"""One source's speakers: one for each distinct tag, found through a cache of raw prefixes."""

import re
from itertools import repeat

import numpy as np

from logtui.model.containers import JournalDict
from logtui.model.journal import Shared
from logtui.model.speakers import BACKENDS, NO_RANK, NOBODY
from logtui.model.tree import Tree
from logtui.parsers.engine.bulk import Sweep, numbers_at, span
from logtui.parsers.engine.chunk import Chunk, Numbers
from logtui.parsers.ranks.prefix_columns import PID_OF_SIGNATURE, cut_prefixes
from logtui.parsers.text.envelope import without_escapes
from logtui.parsers.text.json_rows import docker_line, parse
from logtui.parsers.text.layers import COLUMNS, DAMAGED_MARK, DATE, ENVELOPE, uncaptured
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import CLOCK, MAX_PID, MAX_RANK, SIGNATURE, STACK_IN_PARTS
from logtui.parsers.text.tags import NUMBERED, Tag, read_tag

# About 30 MB, and room for 4,096 ranks with several threads and loggers each.
MAX_CACHED_PREFIXES = 100_000
# With a marker on more than one line in this many, it is quicker to read all the lines.
_DENSE = 8
# Compiling the markers takes as long as reading this many lines without them.
_WORTH_COMPILING = 8_000

PREFIX = lazy(
    rf"(?m)(?:{uncaptured(ENVELOPE)}|\xef\xbb\xbf|)(?:{STACK_IN_PARTS})"
    rf"(?:{CLOCK}|)(?P<signature>{SIGNATURE}|)".encode()
)
_COLUMNS = lazy(rf"(?m)^{uncaptured(COLUMNS)}(?={DAMAGED_MARK}{DATE})".encode())
_DOCKER = lazy(rb'(?m)^\{"log":.*+')
_TOO_HIGH = lazy(rb"\[rank\d{%d,20}+\]:" % (len(str(MAX_RANK)) + 1))
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)

_BLANK = r"[\s\x1b^\xe2]"  # or the start of an escape
# Every line that has a tag or a library holds one of these.
MARKERS = Sweep(
    r"\d\]:",
    r"<std(?:out|err|diag)>:",
    r"\[rank: \d",
    r"\[pod/",
    r"[ (]pid=",
    r"NCCL (?:INFO|WARN|TRACE)",
    r"\|CCL_",
    r"ProcessGroup\w+\.cpp:",
    r"[IWEF]\d{4} ",
    r"P\d{1,4}\] ",
    r'^\{"log":',
    rf"\d +\|{_BLANK}",
    # Labels, wherever they are: finding them only at the start of the text takes twice as long.
    rf"(?:^|[^\d:])\d+:{_BLANK}",
    rf"\d\.[a-z][\w-]*\.[a-z][\w.-]*:{_BLANK}",
    r"\[\d{1,6}\] ",
    rf"localhost:{_BLANK}",
    # UCX's and Open MPI's `[oak2:4414`. With its `] `, every parametrised test would slow the scan.
    r"\[[\w.-]+:(?:\d{5}|\d+ *:[\w-]+[:\]])",
)


class Codes:
    """What the cache knows of each line's prefix, unpacked."""

    def __init__(self, packed: Numbers, pids: Numbers) -> None:
        self.pids = pids  # of lines whose speaker has been stripped of its pid; else -1
        self.speakers = packed & 0xFFFFFFFF
        self.libraries = packed >> 32 & 0xF
        self.styles = packed >> 36 & 0xF
        self.numbers = packed >> 40  # of labels that are numbers


def library_code(library: str) -> int:
    return BACKENDS.index(library) + 1 if library else 0


class Roster(Shared):
    def __init__(self, tree: Tree, base: Tag) -> None:
        self._tree = tree
        self.base = base  # what the source's name says of all its lines
        self.tags = JournalDict(tree.journal, {NOBODY: Tag()})  # by speaker
        self._speakers = JournalDict(tree.journal, {Tag(): NOBODY})
        # Packed `Codes`, by raw stack and signature, and by the keys of `cut_prefixes`.
        self._by_prefix = JournalDict[tuple[tuple[bytes, ...], bool], int](tree.journal)
        self._by_key = JournalDict[int, int](tree.journal)
        self.saw_too_high = False  # a rank above MAX_RANK
        self._dense = False  # many of the last chunk's lines had a prefix; it affects only speed

    def tag(self, speaker: int) -> Tag:
        """Other parsers add speakers too, such as for a JSON record's rank."""
        return self.tags.get(speaker) or Tag(self._tree.speakers.rank(speaker))

    def speaker(self, tag: Tag) -> int:
        speaker = self._speakers.get(tag)
        if speaker is None:
            process = f"{tag.host}:{tag.pid}" if tag.host else ""
            speaker = self._tree.speakers.add(tag.rank, process)
            self._speakers[tag] = speaker
            self.tags[speaker] = tag
        return speaker

    def read(self, chunk: Chunk, start: int, stop: int, keep_pids: bool) -> tuple[Numbers, Codes]:
        """The indexes of the lines that have a prefix, and the codes of each."""
        lines = None
        if not self._dense and chunk.first + stop > _WORTH_COMPILING:
            lines = MARKERS.lines(chunk, start, stop, (stop - start) // _DENSE)
        if lines is None:
            lines, data = np.arange(start, stop), span(chunk, start, stop)
            starts = chunk.starts[start : stop + 1] - chunk.starts[start]
        else:
            lows, highs = chunk.starts[lines], chunk.starts[lines + 1]
            data = b"".join(map(chunk.data.__getitem__, map(slice, lows.tolist(), highs.tolist())))
            starts = np.concatenate(([0], np.cumsum(highs - lows)))
        if (bare := _bare(data)) is not data:
            data, starts = bare, Chunk(bare, 0).starts
        codes, pids = self._codes(data, starts, keep_pids)
        found = np.flatnonzero((codes != 0) | (pids > 0))
        self._dense = len(found) > (stop - start) // _DENSE
        return lines[found], Codes(codes[found], pids[found])

    def _codes(self, data: bytes, starts: Numbers, keep_pids: bool) -> tuple[Numbers, Numbers]:
        if len(self._by_prefix) + len(self._by_key) > MAX_CACHED_PREFIXES:
            self._by_prefix.clear()
            self._by_key.clear()
        codes, pids = np.full((2, len(starts) - 1), -1)
        for lines, keys, columns in cut_prefixes(data, starts, PREFIX, keep_pids):
            found = np.fromiter(map(self._by_key.get, keys.tolist(), repeat(-1)), np.int64)
            for index in np.flatnonzero(found < 0).tolist():
                if (key := int(keys[index])) not in self._by_key:
                    self._by_key[key] = self._match(data, int(starts[lines[index]]), keep_pids)[0]
                found[index] = self._by_key[key]
            codes[lines] = found
            if len(having := np.flatnonzero(columns >= 0)):
                offsets = starts[lines[having]] + columns[having]
                pids[lines[having]] = numbers_at(data, offsets, MAX_PID)
        if len(rest := np.flatnonzero(codes < 0)):
            matched = [self._match(data, start, keep_pids) for start in starts[rest].tolist()]
            codes[rest], pids[rest] = zip(*matched, strict=True)
        return codes, pids

    def _match(self, data: bytes, start: int, keep_pids: bool) -> tuple[int, int]:
        match = PREFIX.match(data, start)
        if not match:
            return 0, -1
        alone, _, label, task, worker, own, signature = match.groups(b"")
        own = own or alone
        if not own and _TOO_HIGH.match(data, match.end()):
            self.saw_too_high = True
        if not keep_pids and signature and (pid := PID_OF_SIGNATURE.match(signature)):
            parts = label, task, worker, own, signature.translate(_ZEROS)
            return self._code(parts, keep_pid=False), int(pid[1])
        return self._code((label, task, worker, own, signature), keep_pid=True), -1

    def _code(self, parts: tuple[bytes, ...], keep_pid: bool) -> int:
        if (known := self._by_prefix.get((parts, keep_pid))) is not None:
            return known
        tag, library = read_tag(*(part.decode("latin-1") for part in parts))
        if not keep_pid:
            tag = tag._replace(host="", pid=0)
        if tag.rank == NO_RANK:
            tag = tag._replace(rank=self.base.rank)
        if tag.local == NO_RANK:
            tag = tag._replace(role=self.base.role, local=self.base.local)
        number = int(tag.label) if tag.style in NUMBERED else 0
        code = self.speaker(tag) | library_code(library) << 32 | tag.style << 36 | number << 40
        self._by_prefix[parts, keep_pid] = code
        return code


def _inside_docker(record: re.Match[bytes]) -> bytes:
    return (docker_line(parse(record[0]) or {}) or "").encode()


def _bare(data: bytes) -> bytes:
    """The same lines with nothing before their prefixes but an envelope of a plain form."""
    if ord("{") in data and b'{"log":' in data:
        data = _DOCKER.sub(_inside_docker, data)
    if 0 in data:
        data = data.replace(b"\0", b"")
    data = without_escapes(data)
    return _COLUMNS.sub(b"", data) if b"\t" in data else data
