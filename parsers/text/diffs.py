"""The diffs that test runners print, and their pairs of an expected and an actual value.

    E     Full diff:             - Expected          Expected: "pear"
    E       {                    + Received          Received: "plum"
    E     -     'size': 31,
    E     ?             ^^         Object {           left: 14
    E     +     'size': -7,      -   "size": 31,     right: 17

A diff is a stretch of lines that have a sign or a space in one column, below a line that announces
it. Without that, `+` and `-` begin a shell's trace or a list.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import NamedTuple

from logtui.parsers.text.patterns import lazy

# Most stretches of a log have none of these, and need no closer look.
MARKERS = (b"ssert", b"xpected", b"@@ ", b"iff", b"(-", b"left:")
_MAX_LINES_FROM_HEADING = 12
_CONTEXT_LINES = 1
# Comparing takes quadratic time, and past this the changed word is off the screen anyway.
_MAX_WORDS = 300
_MIN_LIKENESS = 0.4

_SIGNED = lazy(r"(E(?= )|)\s*+(?![-+=]{4}|\+- )[-+]")
_HEADING = lazy(r"\bdiff:|\bDiff\b|@@ (?:-\d|@@)|\(-\w{1,12}+,? \+\w|[-+] (?:[Ee]xpected|Received)")
_ASSERTION = lazy(r"AssertionError|^E {1,12}+assert ")
_VALUE = lazy(
    r"(?i)(?:E |)\s*+(?:(expected|left|want)|actual|received|right|got|but was)"
    r"(?: value| string|) *+: "
)
_WORD = lazy(r"\w++|\s++|.")


class DiffLine(NamedTuple):
    sign: str  # "-" or "+"; " " if unchanged, "?" under a change; or else "expected" or "actual"
    value: str  # the end of the line, after its sign or label
    other: str = ""  # the value on the other side

    def first_change(self) -> int:
        """An index into `value`."""
        pairs = enumerate(zip(self.value, self.other, strict=False))
        return next((n for n, (a, b) in pairs if a != b), min(len(self.value), len(self.other)))

    def changed_words(self) -> list[tuple[int, int]]:
        """Spans of `value`. There are none if the two sides have little in common."""
        ours, theirs = (_WORD.findall(text)[:_MAX_WORDS] for text in (self.value, self.other))
        matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
        if not theirs or matcher.ratio() < _MIN_LIKENESS:
            return []
        changes = (each for each in matcher.get_opcodes() if each[0] in ("replace", "delete"))
        return [(len("".join(ours[:a])), len("".join(ours[:b]))) for _, a, b, _, _ in changes]


def diff_lines(texts: Sequence[str]) -> dict[int, DiffLine]:
    """By index."""
    found = dict(_pairs(texts))
    stop, last_diff = 0, -_MAX_LINES_FROM_HEADING - 1
    for index, text in enumerate(texts):
        if index < stop or not (signed := _SIGNED.match(text)):
            continue
        lead, column = signed[1], signed.end() - 1
        start, stop = index, index + 1
        while start and _fits(texts[start - 1], lead, column):
            start -= 1
        while stop < len(texts) and _fits(texts[stop], lead, column):
            stop += 1
        lines = [
            DiffLine(t[column : column + 1].strip() or " ", t[column + 1 :])
            for t in texts[start:stop]
        ]
        near = texts[max(start - _MAX_LINES_FROM_HEADING, 0) : index + 3]
        two_sided = {"-", "+"} <= {line.sign for line in lines}
        goes_on = lead or start - last_diff <= 1 or any(map(_ASSERTION.search, near))
        if any(map(_HEADING.search, near)) or (two_sided and goes_on):
            found |= dict(enumerate(_paired(lines), start))
            last_diff = stop
    return found


def unchanged_stretches(texts: Sequence[str], diff: dict[int, DiffLine]) -> Iterator[range]:
    """Those of the diffs, but for a line beside each change; and pytest's "Common items"."""
    for same, run in groupby(range(len(texts)), lambda i: i in diff and diff[i].sign == " "):
        if same:
            indexes = list(run)
            first, stop = indexes[0], indexes[-1] + 1
            yield range(
                first + _CONTEXT_LINES if first - 1 in diff else first,
                stop - _CONTEXT_LINES if stop in diff else stop,
            )
    for index, text in enumerate(texts):
        if text.startswith("E ") and text.endswith(" Common items:"):
            ends = (i for i in range(index + 1, len(texts)) if not _is_item(texts[i]))
            yield range(index, next(ends, len(texts)))


def _is_item(text: str) -> bool:
    return text.startswith("E ") and not text.endswith(":") and bool(text[1:].strip())


def _fits(text: str, lead: str, column: int) -> bool:
    if text[:column].strip() != lead or not (lead or text[column:]):
        return False
    sign = text[column : column + 1]
    return not sign.strip() or sign in "?@" or bool(_SIGNED.match(text))


def _paired(lines: list[DiffLine]) -> list[DiffLine]:
    """Within each change, the nth line taken out is compared with the nth put in."""
    for unchanged, run in groupby(range(len(lines)), lambda i: lines[i].sign == " "):
        indexes = [] if unchanged else list(run)
        taken_out, put_in = ([i for i in indexes if lines[i].sign == sign] for sign in "-+")
        for old, new in zip(taken_out, put_in, strict=False):
            lines[old] = lines[old]._replace(other=lines[new].value)
            lines[new] = lines[new]._replace(other=lines[old].value)
    return lines


def _pairs(texts: Sequence[str]) -> Iterator[tuple[int, DiffLine]]:
    labels = list(map(_VALUE.match, texts))
    taken = -1
    for index, (one, other) in enumerate(pairwise(labels)):
        if one and other and index > taken and bool(one[1]) != bool(other[1]):
            taken = index + 1
            first, second = texts[index][one.end() :], texts[taken][other.end() :]
            yield index, DiffLine("expected" if one[1] else "actual", first, second)
            yield taken, DiffLine("expected" if other[1] else "actual", second, first)
