"""One source's speakers: one for each distinct tag, found through a cache of raw prefixes."""

import re
from collections.abc import Hashable
from itertools import repeat
from typing import Any

import numpy as np

from logtui.model.arrays import starts_of_runs
from logtui.model.containers import JournalDict
from logtui.model.journal import Shared
from logtui.model.speakers import BACKENDS, NO_RANK, NOBODY
from logtui.model.tree import Tree
from logtui.parsers.engine.chunk import Chunk, Numbers
from logtui.parsers.engine.matcher import MULTILINE, Matcher
from logtui.parsers.ranks.label_counts import Labels
from logtui.parsers.ranks.prefix_columns import PREFIX, alike, cut_prefixes, numbers_at, said
from logtui.parsers.text.envelope import without_escapes
from logtui.parsers.text.json_rows import docker_line, parse
from logtui.parsers.text.layers import COLUMNS, DAMAGED_MARK, DATE, uncaptured
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import MAX_PID
from logtui.parsers.text.tags import NUMBERED, Tag, read_tag

# About 30 MB, and room for 4,096 ranks with several threads and loggers each.
MAX_CACHED_PREFIXES = 100_000
# With a marker on more than one line in this many, it is quicker to read all the lines.
_DENSE = 8
# Compiling the markers takes as long as reading this many lines without them.
_WORTH_COMPILING = 8_000

# A line's *code* packs its speaker, its library, and its label's style and number, at these bits.
_LIBRARY, _STYLE, _NUMBER = 32, 36, 40

_COLUMNS = lazy(rf"(?m)^{uncaptured(COLUMNS)}(?={DAMAGED_MARK}{DATE})".encode())
_DOCKER = lazy(rb'(?m)^\{"log":.*+')

_BLANK = r"[\s\x1b^\xe2]"  # or the start of an escape
# Every line that has a tag or a library holds one of these.
_MARKERS = (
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
MARKERS = Matcher([marker.encode() for marker in _MARKERS], MULTILINE, keep=True)


def library_code(library: str) -> int:
    return BACKENDS.index(library) + 1 if library else 0


class Roster(Shared):
    def __init__(self, tree: Tree, base: Tag) -> None:
        self._tree = tree
        self.base = base  # what the source's name says of all its lines
        self.tags = JournalDict(tree.journal, {NOBODY: Tag()})  # by speaker
        self._speakers = JournalDict(tree.journal, {Tag(): NOBODY})
        # By the groups of `PREFIX`, and by the keys of `cut_prefixes`.
        self._codes = JournalDict[Hashable, int](tree.journal)
        self.saw_too_high = False  # a rank above MAX_RANK
        self._dense = False  # many of the last chunk's lines had a prefix; it affects only speed

    def speaker(self, tag: Tag) -> int:
        """Asking for one says that it exists, whether or not it prints anything."""
        speaker = self._speakers.get(tag)
        if speaker is None:
            process = f"{tag.host}:{tag.pid}" if tag.host else ""
            speaker = self._tree.speakers.add(tag.rank, process)
            self._speakers[tag] = speaker
            self.tags[speaker] = tag
        return speaker

    def tag(self, speaker: int) -> Tag:
        """Other parsers add speakers too, such as for a JSON record's rank."""
        return self.tags.get(speaker) or Tag(self._tree.speakers.rank(speaker))

    def tag_of_line(self, line: int) -> Tag:
        return self.tag(self._tree.speakers.of_line.cells[line])

    def amend(self, line: int, **fields: Any) -> None:
        self._tree.speakers.of_line.put(
            line, self.speaker(self.tag_of_line(line)._replace(**fields))
        )

    def anonymous(self) -> list[int]:
        """The speakers that tell no process from another: nobody, and a log's only label."""
        labels = {Tag(style=t.style, label=t.label, node=t.node) for t in self.tags.values()}
        alone = labels if len(labels - {Tag()}) == 1 else {Tag()}
        return [self._speakers.get(tag, NOBODY) for tag in alone]

    def sign(self, lines: Numbers, ranks: Numbers) -> None:
        """Give each line this rank, unless it has one."""
        of_line = self._tree.speakers.of_line
        lines, ranks = lines[ranks != NO_RANK], ranks[ranks != NO_RANK]
        pairs, inverse = np.unique(ranks << 32 | of_line.array[lines], return_inverse=True)
        signed = []
        for rank, speaker in (divmod(pair, 1 << 32) for pair in pairs.tolist()):
            tag = self.tag(speaker)
            signed.append(self.speaker(tag._replace(rank=rank) if tag.rank == NO_RANK else tag))
        of_line.fill(lines, np.array(signed, np.int32)[inverse])

    def read(
        self, chunk: Chunk, start: int, stop: int, keep_pids: bool, labels: Labels
    ) -> tuple[Numbers, Numbers]:
        """Give these lines their speakers and libraries. Returns the pids not kept, by line."""
        speakers = self._tree.speakers
        if self.base != Tag():
            everything = slice(chunk.first + start, chunk.first + stop)
            speakers.of_line.fill(everything, self.speaker(self.base))
        indexes, bare = self._candidates(chunk, start, stop)
        codes, pid_starts = self._read_codes(bare, keep_pids)
        with_pid = np.flatnonzero(pid_starts >= 0)
        pids, _ = numbers_at(bare.data, pid_starts[with_pid], MAX_PID)

        lines, codes = indexes[codes != 0] + chunk.first, codes[codes != 0]
        self._dense = len(lines) + len(pids) > (stop - start) // _DENSE
        labels.count(lines, codes >> _STYLE & 0xF, codes >> _NUMBER, stop - start)
        speakers.of_line.fill(lines, codes & 0xFFFFFFFF)
        libraries = codes >> _LIBRARY & 0xF
        named = np.flatnonzero(libraries != 0)  # pages that are never written take no memory
        speakers.library_of_line.fill(lines[named], libraries[named])
        return indexes[with_pid] + chunk.first, pids

    def _candidates(self, chunk: Chunk, start: int, stop: int) -> tuple[Numbers, Chunk]:
        """The indexes of the lines that may have a prefix, and those lines as `PREFIX` wants."""
        indexes, part = np.arange(start, stop), chunk.part(slice(start, stop), 0)
        sparse = not self._dense and chunk.first + stop > _WORTH_COMPILING
        if sparse and (found := MARKERS.find_few(part.data, part.size // _DENSE)):
            marked = part.starts.searchsorted(found.ends) - 1
            marked = marked[starts_of_runs(marked)]
            indexes, part = indexes[marked], part.picked(marked)
        bare = _bare(part.data)
        return indexes, part if bare is part.data else Chunk(bare, 0)

    def _read_codes(self, chunk: Chunk, keep_pids: bool) -> tuple[Numbers, Numbers]:
        """For each line, its code, and the start of a pid that is not kept or -1."""
        if len(self._codes) > MAX_CACHED_PREFIXES:
            self._codes.clear()
        data, starts = chunk.data, chunk.starts
        codes, pids = np.full((2, chunk.size), -1)
        example_of = np.arange(chunk.size)  # the first line with the same prefix
        new_keys: dict[int, int] = {}  # by line
        for lines, keys, columns in cut_prefixes(data, starts, keep_pids):
            examples, which = alike(keys)
            keys, examples = keys[examples], lines[examples]
            known = np.fromiter(map(self._codes.get, keys.tolist(), repeat(-1)), np.int64)
            new_keys |= zip(examples[known < 0].tolist(), keys[known < 0].tolist(), strict=True)
            codes[lines], example_of[lines] = known[which], examples[which]
            pids[lines] = np.where(columns < 0, -1, starts[lines] + columns)
        # In the order of the lines, so that speakers get the same numbers and colours each time.
        unknown = np.flatnonzero(codes < 0)
        if len(firsts := unknown[example_of[unknown] == unknown]):
            matched = [self._match(data, start, keep_pids) for start in starts[firsts].tolist()]
            codes[firsts], pids[firsts] = zip(*matched, strict=True)
            codes[unknown] = codes[example_of[unknown]]
        for line, key in new_keys.items():
            self._codes[key] = codes.data[line]
        return codes, pids

    def _match(self, data: bytes, start: int, keep_pids: bool) -> tuple[int, int]:
        match = PREFIX.match(data, start)
        if not match or not match.lastindex:
            return 0, -1
        groups, pid = said(match, keep_pids)
        if (code := self._codes.get(groups)) is None:
            code = self._codes[groups] = self._code(groups)
        return code, pid

    def _code(self, groups: tuple[bytes | None, ...]) -> int:
        named = zip(PREFIX.groupindex, groups, strict=False)
        texts = {name: text.decode("latin-1") for name, text in named if text is not None}
        self.saw_too_high |= "too_high" in texts
        tag, library = read_tag(texts)
        if len(groups) < PREFIX.groups:
            tag = tag._replace(host="", pid=0)
        if tag.rank == NO_RANK:
            tag = tag._replace(rank=self.base.rank)
        if tag.local == NO_RANK:
            tag = tag._replace(role=self.base.role, local=self.base.local)
        number = int(tag.label) if tag.style in NUMBERED else 0
        label = tag.style << _STYLE | number << _NUMBER
        return self.speaker(tag) | library_code(library) << _LIBRARY | label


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
