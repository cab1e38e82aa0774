"""Gives each stream in which a test runner starts parsers of its own.

    [default0]:tests/test_sum.py::test_small PASSED
    [default1]:tests/test_sum.py::test_small FAILED
    [default0]:tests/test_sum.py::test_large PASSED

A stream's lines, without their label, are numbered from 0 and folded into a tree of their own, so
its runners read just what they would in a log by themselves. That tree is grafted into the
document's when the stream ends. Labels that stack give streams within streams.

Many lines only look labelled, so a stream is on trial until a runner finds something in it.
"""

from collections import Counter
from typing import ClassVar

import numpy as np

from logtui.model.containers import JournalDict
from logtui.model.grafting import graft
from logtui.model.status import Kind
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.indented_runs import IndentedRuns
from logtui.parsers.engine.rules import MAX_MATCHED, Match, Parser, foreseen
from logtui.parsers.engine.scope import CutShort, Scope
from logtui.parsers.engine.stream_folding import SOURCE_ALONE, StreamFolding
from logtui.parsers.text.envelope import simple_text, unwrapped
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.stream_labels import LABEL, MAX_NESTING, pieces, stream_of

# A runner may print this many lines before its first sign, those of other streams included.
LOOK_BACK = 200
# A sign that has begun this many trials in vain mostly means something else in this log. From then
# on it begins one only on a line that a runner can read, and that is not just like those.
MAX_VAIN_TRIALS = 50
# While a stream lives, Python looks at every line. So one in which nothing is running ends after
# this many lines, times the number of streams, have added nothing to it.
IDLE_LINES = 1000
# At once. Each takes about 100 KB.
MAX_STREAMS = 20_000
_WORDS = lazy(r"[a-zA-Z]++|\d++|^")
_NUMBERS = lazy(r"\d++")


class Streams(Parser):
    runners_signs: ClassVar[tuple[str, ...]] = ()

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.live: dict[str, StreamFolding] = {}
        self.ended = JournalDict[str, int](self.tree.journal)  # the line after each one's last run
        self.vain_trials: Counter[str] = Counter()
        self.folded: set[str] = set()  # see `expect`
        self.watched = 0  # lines since idle streams were last looked for

    def expect(self, name: str) -> None:
        """Another parser keeps this stream's lines in a fold, so its runs go straight into that."""
        self.folded.add(name)

    def end(self, name: str, at: int) -> None:
        """Nothing more of this stream comes from line `at` on."""
        if name in self.live:
            self._end(name, at, at_end=False)
        self.folded.discard(name)

    @foreseen
    def sign_seen(self, line: Line, match: Match) -> None:
        tree, scope = self.tree, self.scope
        in_run = scope.top in tree.runners or tree.enclosing(scope.owner, Kind.TEST) is not None
        if in_run and self._group_around(line) == scope.top:
            return  # a run within a test is only that test's output
        if not LABEL.match(line.text, 0, MAX_MATCHED):
            if not in_run and (indented := scope.peer(IndentedRuns)):
                indented.sign_seen(line)
            return
        found = pieces(unwrapped(line.raw))
        if not found or (piece := found[-1]).stream in self.live:
            return
        if piece.kind == "branch" and piece.stream not in self.folded:
            return  # Jenkins announces its branches, so this is some other bracket
        text = f"{line.text}\n"
        signs = [sign for sign in self.runners_signs if sign in text]
        sign = min(signs, key=self.vain_trials.__getitem__, default="")
        if self.vain_trials[sign] >= MAX_VAIN_TRIALS:
            payload = unwrapped(line.raw)[piece.start :]
            sign = _NUMBERS.sub("0", payload[:MAX_MATCHED])
            if self.vain_trials[sign] >= MAX_VAIN_TRIALS or not self._is_readable(payload):
                return
        if sign and self._has_room():
            self._begin(piece.stream, sign, line)

    def watch(self, line: Line) -> None:
        if self.watched >= IDLE_LINES * len(self.live):
            self._end_idle(line.number)
        self.watched += 1
        newest = next(reversed(self.live.values()), None)  # its group is the first to close
        if newest and not self.scope.is_open(newest.around):
            self._end_outlasting(line.number)
        if (name := _distribute(line.number, line.raw, self.live)) in self.live:
            self._judge(name, line)
            if line.in_stream:
                self._take_following(line)

    def finish(self, at: int) -> None:
        self._end_outlasting(at)
        for name in list(self.live):
            self._end(name, at, self.scope.at_end)

    def _take_following(self, line: Line) -> None:
        """A fast path for `watch`, over plain lines of streams that are past their trial."""
        scope = self.scope
        room = IDLE_LINES * len(self.live) - self.watched
        number = line.number + 1
        for raw in scope.lines_for_only(self, line, room):
            text = simple_text(raw)
            label = text and LABEL.match(text)
            if not text or not label or label.lastgroup == "mpi":
                break
            stream, start = self.live.get(stream_of(label)), label.end()
            if not stream or stream.sign or not stream.add_whole(number, text, start):
                break
            number += 1
        self.watched += number - line.number - 1
        scope.skimmed = number

    def _group_around(self, line: Line) -> int:
        """A line without a learned label is outside the groups that began behind one."""
        cuts, group = self.tree.cuts.cells, self.scope.top
        while group != self.scope.root and cuts[self.tree.first(group)] and not cuts[line.number]:
            group = self.tree.parent(group)
        return group

    def _is_readable(self, payload: str) -> bool:
        """Whether a runner has a rule for it, or it has a further label."""
        labelled = LABEL.match(payload, 0, MAX_MATCHED)
        return bool(labelled or self.scope.setup.rules_reading(payload))

    def _has_room(self) -> bool:
        if len(self.live) >= MAX_STREAMS:
            limit = f"more than {MAX_STREAMS:,} streams print test runs at once"
        elif getattr(self.tree.lines, "depth", 0) >= MAX_NESTING:
            limit = f"lines have more than {MAX_NESTING} labels"
        else:
            return True
        self.scope.notices.add(CutShort(f"{limit}, so some tests were not read"))
        return False

    def _begin(self, name: str, sign: str, line: Line) -> None:
        around = self._group_around(line)
        stream = self.live[name] = StreamFolding(self.scope, name, line.number, around, sign)
        floors = self.tree.first(around), self.scope.resumed, self.ended.get(name, 0)
        start = max(line.number - LOOK_BACK, *floors)
        earlier = self.tree.lines.all_unprefixed(start, line.number)
        word = _WORDS.findall(name)[-1].encode()  # it is in the label, and is quicker to look for
        for number, raw in enumerate((*earlier, line.raw), start):
            if word in raw or raw is line.raw:
                _distribute(number, raw, {name: stream})
        self.scope.watch(self, True)
        self._judge(name, line)

    def _judge(self, name: str, line: Line) -> None:
        stream = self.live[name]
        if stream.sign:
            stream.read()
            stream.trials_left -= 1
            if _has_run(stream):
                stream.sign = ""
            elif not stream.trials_left:
                self._end(name, line.number, at_end=False)
        line.in_stream = not stream.sign

    def _end_outlasting(self, at: int) -> None:
        for name, stream in list(self.live.items()):
            if not self.scope.is_open(stream.around):
                self._end(name, at, at_end=False)

    def _end_idle(self, at: int) -> None:
        self.watched = 0
        for name, stream in list(self.live.items()):
            stream.read()
            grown, stream.groups_seen = stream.tree.size > stream.groups_seen, stream.tree.size
            if stream.sign or not (grown or _is_running(stream)):
                self._end(name, at, at_end=False)

    def _end(self, name: str, at: int, at_end: bool) -> None:
        stream, tree = self.live.pop(name), self.tree
        if not self.live:
            self.watched = 0
            self.scope.watch(self, False)
        if stream.sign:
            self.vain_trials[stream.sign] += 1
            return
        stream.read()
        stream.dispatcher.finish(at_end)
        self.scope.broken |= stream.dispatcher.broken
        self.scope.notices |= stream.dispatcher.scope.notices
        lines = stream.lines.numbers.array.astype(np.intp)
        self.ended[name] = int(lines[-1]) + 1
        self.scope.flush(max(at, self.ended[name]))
        fold = stream.around if stream.is_apart else tree.owner(stream.began)
        if name not in self.folded:
            fold = tree.add(Kind.SECTION, fold, int(lines[0]), name)
            tree.stops[fold] = self.ended[name]
        graft(tree, stream.tree, fold, lines, merged=SOURCE_ALONE)


def _distribute(line: int, raw: bytes, streams: dict[str, StreamFolding]) -> str:
    """Give these streams their pieces of a line. Returns the name of the one that ends it."""
    text, name = unwrapped(raw), ""
    for piece in pieces(text):
        if stream := streams.get(name := piece.stream):
            stream.add(line, text, piece)
    return name


def _inner_streams(stream: StreamFolding) -> list[StreamFolding]:
    """Those within it that are past their trial."""
    streams = stream.dispatcher.scope.peer(Streams)
    return [inner for inner in streams.live.values() if not inner.sign] if streams else []


def _has_run(stream: StreamFolding) -> bool:
    return stream.tree.size > SOURCE_ALONE or bool(_inner_streams(stream))


def _is_running(stream: StreamFolding) -> bool:
    return bool(stream.dispatcher.scope.opened() or _inner_streams(stream))
