"""Puts the first difference of a failed comparison in its message, in place of the equal part.

    AssertionError: assert {'key0': 0, 'key1': 1, and 38 more} == {'key0': 0, 'key1': 1, 38 more}
      Differing items:
      {'key31': -7} != {'key31': 31}

gives `AssertionError: {'key31': -7} != {'key31': 31}`. The difference is the one that the runner
states, else the first change of its diff, else the first words at which its two values part.
"""

from itertools import dropwhile, islice, takewhile
from textwrap import shorten
from typing import NamedTuple

from logtui.parsers.runners.words import common_start
from logtui.parsers.text.diffs import diff_lines
from logtui.parsers.text.patterns import lazy

# Two whole values in a message of this length, or one in a diff, are taken in at a glance.
SHORT_MESSAGE, SHORT_VALUE = 160, 60
WORDS_BEFORE, WORDS_AFTER = 3, 1
FIRST_WORDS = 10  # values that part at once have no equal part to lose
_MAX_JOINTS = 8

# What stands between two values, and before the first.
_JOINT = lazy(
    r"(?i) (?:[=!]=|(?:but )?(?:was|got|found|actual|received|right|want|which is) *+:"
    r"|but (?:was|got|found)|to (?:deeply |strictly )?(?:equal|be)|is identical to) ?"
)
_OPENING = lazy(r"(?i)(?:^|(?<= ))(?:assert|expected:?|left:|got:|which is:)? ?[<\[]?$")
_ABBREVIATED = lazy(r"\.\.\.|…| chars\]")
# How pytest and unittest name a difference, and how to say it with that line and the next two.
_STATED = (
    (lazy(r"At index \d++ diff: |(?:Left|Right) contains .{1,40}item: "), "{0}"),
    (lazy(r"Extra items in the \w++ set:$|(?:Left|Right) contains .{1,30}:$"), "{0} {1}"),
    (lazy(r"Differing items:$|Drill down into differing attribute \w++:$"), "{1}"),
    (lazy(r"First differing element \d++:$"), "{0} {1} != {2}"),
)
_LEGEND = lazy(
    r"(?i)(?:-{1,3} ?|.{0,200}\(-)(?:(expected|want)|actual|received|got)\b"
    r"(?:$| ++- \d|,? \+\w++\))"
)
_SAYS_NOTHING = lazy(r"(?i)[-+]*+ ?(?:$|(?:expected|received|actual)(?:$| ++[-+] \d))")
_ARROW = lazy(r"^[<>]")
_WORD = lazy(r"(?:[^\s,\\]|\\[^n])*+(?:[\s,]|\\n)*+")


class _Comparison(NamedTuple):
    before: str
    left: str
    joint: str
    right: str


def with_difference(message: str, lines: list[str]) -> str:
    """`lines` are the message's own first line, and all that its runner printed below that."""
    compared = _comparison(message)
    if compared and len(message) <= SHORT_MESSAGE and not _ABBREVIATED.search(message):
        return message
    is_pytests = " assert " in f" {message[:SHORT_VALUE]}"
    if difference := _stated(lines) or _first_change(lines, added_first=is_pytests):
        title = _title(message, " ".join(lines[0].split()), compared)
        return f"{title}: {difference}" if title else difference
    if compared and len(message) > SHORT_MESSAGE:
        left, right = _where_they_part(compared.left, compared.right)
        return f"{compared.before}{left}{compared.joint}{right}" if left != right else message
    return message


def _title(message: str, first_line: str, compared: _Comparison | None) -> str:
    """The start of a message, without its values or a diff's legend."""
    title = first_line if message.startswith(first_line) else message
    if in_title := _comparison(title):
        title = _OPENING.sub("", in_title.before)
    elif compared and len(compared.before) < len(title):
        title = _OPENING.sub("", compared.before)
    elif _SAYS_NOTHING.match(title):
        return ""
    return shorten(title.rstrip(":. "), SHORT_MESSAGE, placeholder="…")


def _comparison(message: str) -> _Comparison | None:
    """Of the places where two values may meet, the one with the most alike on both sides."""
    found = []
    for joint in islice(_JOINT.finditer(message), _MAX_JOINTS):
        before, right = message[: joint.start()], message[joint.end() :]
        starts = (before.find(right[:length]) for length in (SHORT_VALUE, 6, 1))
        start = next((start for start in starts if start >= 0), before.rfind(" ") + 1)
        if "`" not in before[-5:] and right:  # Rust's title is "assertion `left == right` failed"
            found.append(_Comparison(before[:start], before[start:], joint[0], right))
    return max(found, key=lambda each: common_start(each.left, each.right), default=None)


def _stated(lines: list[str]) -> str:
    """One that is long or abbreviated may not show the difference, and is left to the diff."""
    texts = [*map(str.strip, lines), "", ""]
    for index, text in enumerate(texts):
        for pattern, form in _STATED:
            if pattern.match(text):
                said = form.format(*texts[index : index + 3])
                if len(said) <= SHORT_MESSAGE and not _ABBREVIATED.search(said):
                    return said
    return ""


def _first_change(lines: list[str], added_first: bool) -> str:
    """In pytest's diffs, the left side is the one that adds."""
    lines = [text for text in lines if text.strip()]  # unittest has a blank line under each `?`
    if any("Diff < left / right > :" in text for text in lines):  # Rust's pretty_assertions
        lines = [_ARROW.sub(lambda arrow: "-" if arrow[0] == "<" else "+", text) for text in lines]
    diff = diff_lines(lines)
    signed = (diff.get(n) for n, text in enumerate(lines) if not _SAYS_NOTHING.match(text.strip()))
    rest = dropwhile(lambda line: not (line and line.sign in "-+"), signed)
    change = list(filter(None, takewhile(lambda line: line and line.sign in "-+?", rest)))
    if not change:
        return ""
    removed, added = ([x.value.strip().rstrip(",") for x in change if x.sign == s] for s in "-+")
    legend = next(filter(None, (_LEGEND.match(text.strip()) for text in lines)), None)
    if not (removed and added):
        only = _shown(removed or added)
        if legend:
            return f"missing {only}" if bool(removed) == bool(legend[1]) else f"unexpected {only}"
        return f"only one side has {only}"
    old, new = _where_they_part(removed[0], added[0])
    if any(side[0].endswith(("[", "{")) for side in (removed, added)):  # its items say more
        old, new = _shown(removed), _shown(added)
    if legend:
        return f"expected {old}, got {new}" if legend[1] else f"expected {new}, got {old}"
    return f"{new} != {old}" if added_first else f"{old} != {new}"


def _shown(values: list[str]) -> str:
    return " ".join(values[:WORDS_BEFORE]) + (" …" if len(values) > WORDS_BEFORE else "")


def _where_they_part(one: str, other: str) -> tuple[str, str]:
    """Long values are cut to the words around their first difference, and never within a word."""
    if max(len(one), len(other)) <= SHORT_VALUE:
        return one, other
    ones, others = _WORD.findall(one)[:-1], _WORD.findall(other)[:-1]
    same = common_start(ones, others)
    start, stop = max(same - WORDS_BEFORE, 0), max(same + 1 + WORDS_AFTER, FIRST_WORDS)

    def cut(words: list[str]) -> str:
        kept = "".join(words[start:stop]).strip()
        return ("…" if start else "") + kept + ("…" if stop < len(words) else "")

    return cut(ones), cut(others)
