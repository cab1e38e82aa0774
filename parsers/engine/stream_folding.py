"""One stream's lines without their label, and the tree that its own parsers make of them."""

from collections.abc import Iterator

import numpy as np

from logtui.model.containers import JournalDict, JournalNumbers
from logtui.model.lines import Lines
from logtui.model.tree import Tree
from logtui.parsers.engine.dispatcher import Dispatcher
from logtui.parsers.engine.scope import Scope
from logtui.parsers.text.envelope import unwrapped
from logtui.parsers.text.stream_labels import Piece

# A trial lasts for this many of the stream's lines.
TRIAL_LINES = 8
# Of half a line that waits for its other half.
MAX_HELD = 8192
SOURCE_ALONE = 2  # the size of a tree that has only ROOT and its source


class StreamLines(Lines):
    """A stream's lines without their label. They are read from the lines around it."""

    def __init__(self, around: Tree) -> None:
        super().__init__(around.lines.clean)
        self._around = around.lines
        self.depth: int = getattr(around.lines, "depth", 0) + 1
        self.numbers = JournalNumbers(around.journal)
        self.starts = JournalNumbers(around.journal)  # of the payload, within its line
        self.held = JournalDict[int, str](around.journal)  # halves that came on earlier lines

    def __len__(self) -> int:
        return len(self.numbers.array)

    def raw(self, line: int) -> bytes:
        text = unwrapped(self._around.unprefixed(int(self.numbers.array[line])))
        return (self.held.get(line, "") + text[self.starts.array[line] :]).encode()

    def raws(self, start: int, stop: int) -> Iterator[bytes]:
        return map(self.raw, range(start, min(stop, len(self))))


class StreamFolding:
    def __init__(self, scope: Scope, name: str, at: int, around: int, sign: str) -> None:
        self.lines = StreamLines(scope.tree)
        self.tree = Tree(self.lines, scope.tree.journal)
        self.dispatcher = Dispatcher(self.tree, scope.source, name, 0, scope.setup.for_streams())
        self.around = around  # it cannot outlast this group
        self.is_apart = around != scope.top  # from the groups that were open inside that
        self.began = at
        self.trials_left = TRIAL_LINES
        self.sign = sign  # while on trial, the one that began it
        self.groups_seen = 0
        self._unread: list[tuple[int, int, str]] = []
        self._held = ""
        self._spaced = True  # Open MPI 5 puts a space after its tag, and 4 does not
        self._guarded = False

    def add(self, line: int, text: str, piece: Piece) -> None:
        kind, _, start, stop = piece
        if kind == "mpi" and text[start:stop]:
            self._spaced = self._spaced and text[start] == " "
            if self._spaced:
                start += 1
        if stop is not None:
            self._held = (self._held + text[start:stop])[-MAX_HELD:]
            return
        if self._held:
            self.lines.held[len(self.lines) + len(self._unread)] = self._held
        self._unread.append((line, start, self._held + text[start:]))
        self._held = ""

    def add_whole(self, line: int, text: str, start: int) -> bool:
        """False if it may be, or may end, half a line: `add` must then have it."""
        payload = text[start:]
        if self._held or (text[start - 2 : start] == "]:" and "]:" in payload):
            return False
        self._unread.append((line, start, payload))
        return True

    def read(self) -> None:
        if self.tree.journal.recording and not self._guarded:
            self._guarded = True
            self.tree.guard_groups()
        if self._unread:
            numbers, starts, texts = zip(*self._unread, strict=True)
            first, self._unread = len(self.lines), []
            self.lines.numbers.extend(np.array(numbers))
            self.lines.starts.extend(np.array(starts))
            self.tree.reserve_lines(len(self.lines))
            self.dispatcher.feed("\n".join((*texts, "")).encode(), first, len(texts))
