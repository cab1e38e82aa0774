"""Reads lines side by side, a field at a time. A field is a word, a bracket or a mark.

The lines here are decoded as Latin-1, so that a pattern made for them also matches their bytes.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from logtui.parsers.text.layers import DATED_ENVELOPE, ESCAPE
from logtui.parsers.text.patterns import lazy

# A column of names, such as `stdout` and `stderr`, has few. More are the text's first words.
MAX_NAMES = 6
MOST = 0.8

ENVELOPE = rf"(?>{DATED_ENVELOPE}|\xef\xbb\xbf|)"
_COLOUR = ESCAPE.encode().decode("latin-1") + r"\[[0-9;:]{0,128}+[mK]"
COLOURS = f"(?:{_COLOUR})*+"
PADDING = r"[ \t]*+"
COLOURED_PADDING = rf"(?:[ \t]|{_COLOUR})*+"
_REST_OF_WORD = r"[\w@/.+-]*+(?:[:,](?=\d)[\w@/.+-]++)*+"
NUMBER = rf"\d{_REST_OF_WORD}"
WORD = rf"\w{_REST_OF_WORD}(?:\[[\w.-]{{1,40}}+\]|)"  # `deploy[811]` is one
BRACKETS = {
    "[": r"\[[^\[\]\n]{0,80}+\](?:\w(?=:)|)",  # TeamCity's: `[10:00:00]W:`
    "(": r"\([^()\n]{0,80}+\)",
    "<": r"<[^<>\n]{0,80}+>",
    '"': r'"[^"\n]{0,80}+"',
}
QUIET_LEVEL = "(?i:info|debug|trace|notice|note)"

_FIELD = lazy(
    rf"(?a)({COLOURED_PADDING})(?:(?P<word>{WORD})|(?P<bracket>{'|'.join(BRACKETS.values())})"
    r"|(?P<mark>[\xc2-\xf4][\x80-\xbf]{1,3}+|[!-z|~]))"
)
_CLOCK = lazy(r"\d\d:\d\d:\d\d|^\W*+(?:1\d{9}(?:\d{3})*+\b|\d++\.\d++s?\]|\d++m?s\])")
_QUIET = lazy(rf"\W*+{QUIET_LEVEL}\W*+")
_NAME = lazy(r"[a-z][\w.-]*+|[A-Z]++|\w*0[\w.-]*+")
_HEX = lazy(r"[0-9a-f-]{7,}+")
_DIGITS = lazy(r"\d++")
_ANY_COLOUR = lazy(_COLOUR)
GAP = lazy(rf"{COLOURS}([ \t]*+)(\r*+$)?")  # after a field: its width, and if the line ends there


@dataclass
class Field:
    kind: str  # "word", a bracket's opening, or a mark itself
    texts: list[str]  # one for each line that has it
    rests: list[str]  # what follows it on each
    coloured: bool

    @cached_property
    def shapes(self) -> set[str]:
        return set(map(shape_of, set(self.texts)))

    @cached_property
    def is_clock(self) -> bool:
        return all(map(_CLOCK.search, self.texts[:: len(self.texts) // 8 + 1]))

    @cached_property
    def is_number(self) -> bool:
        return self.kind == "word" and all(text[0].isdigit() for text in self.texts)

    @property
    def is_word(self) -> bool:
        return self.kind == "word" and not self.is_number

    @property
    def is_mark(self) -> bool:
        return self.kind != "word" and self.kind not in BRACKETS

    @property
    def is_hash(self) -> bool:
        return all(map(_HEX.fullmatch, self.texts))

    @property
    def is_quiet_level(self) -> bool:
        return all(map(_QUIET.fullmatch, self.shapes))

    @property
    def is_name(self) -> bool:
        return all(map(_NAME.fullmatch, self.shapes))

    @property
    def is_text(self) -> bool:
        """Whether it varies as words do, and not as names do."""
        if self.is_number or self.is_hash:
            return False
        return len(self.shapes) > min(MAX_NAMES, len(self.texts) // 8 + 2)

    @property
    def is_delimiter(self) -> bool:
        return self.kind not in ("word", *",.;=/") or all(text[-1] == "]" for text in self.texts)

    @property
    def is_spaced(self) -> bool:
        """Whether a space or the line's end always follows."""
        return all(gap and (gap[1] or gap[2] is not None) for gap in map(GAP.match, self.rests))

    @property
    def next_character(self) -> str:
        """The one that all the lines go on with, or ""."""
        firsts = {without_colour(rest).lstrip()[:1] for rest in self.rests}
        return firsts.pop() if len(firsts) == 1 else ""


def first_field(lines: list[str]) -> Field:
    """The commonest kind of field that these begin with."""
    by_kind: dict[str, list[re.Match[str]]] = {}
    for found in filter(None, map(_FIELD.match, lines)):
        kind = "word" if found["word"] else found["mark"] or found["bracket"][0]
        unclosed = found["mark"] in BRACKETS
        by_kind.setdefault(f"lone {kind}" if unclosed else kind, []).append(found)
    kind, having = max(by_kind.items(), key=lambda item: len(item[1]), default=("", []))
    numbers = [found for found in having if found.string[found.end(1)].isdigit()]
    if numbers and len(numbers) >= MOST * len(having) and not _HEX.fullmatch(having[0][0].strip()):
        having = numbers
    texts = [found[0][found.end(1) :] for found in having]
    rests = [found.string[found.end() :] for found in having]
    return Field(kind, texts, rests, any(found[1].strip() for found in having))


def is_word_and_colon(fields: list[Field]) -> bool:
    """As in `remote: `, but also in `ValueError: `."""
    return len(fields) == 2 and fields[1].kind == ":" and not fields[0].is_delimiter


def shape_of(text: str) -> str:
    return _DIGITS.sub("0", text)


def without_colour(text: str) -> str:
    return _ANY_COLOUR.sub("", text) if "[" in text else text
