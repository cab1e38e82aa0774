"""Patterns for fields: loose enough for lines that were not seen, and for nothing else."""

import re

from logtui.parsers.text.learned.fields import (
    BRACKETS,
    COLOURED_PADDING,
    COLOURS,
    GAP,
    NUMBER,
    PADDING,
    QUIET_LEVEL,
    WORD,
    Field,
    is_word_and_colon,
)

_LEVELS = "ERROR|WARN|WARNING|FATAL|CRITICAL|SEVERE"
# No field matches one of these, so it stays on its line.
_ALARM = rf"(?:{_LEVELS}|(?<=[\[=])(?:{_LEVELS.lower()}))\b"
_LINE_END = r"(?=\r*+$)"


def spell_part(fields: list[Field], has_clock: bool, whole_log: bool) -> str:
    exact = _needs_exact_words(fields, has_clock, whole_log)
    return "".join(
        (COLOURED_PADDING if field.coloured else PADDING) + _spell(field, exact) for field in fields
    )


def spell_label(label: str, coloured: bool) -> str:
    """This very label, with any padding."""
    padding = COLOURED_PADDING if coloured else PADDING
    words = "".join(padding + re.escape(word) for word in re.findall(r"[\w.-]++|\S", label))
    return f"{words}{COLOURS if coloured else ''}(?: |{_LINE_END})"


def spell_gap(last: Field) -> tuple[str, list[str]]:
    """The space between a part and the text, and what is left of the lines after it."""
    gaps = [gap for gap in map(GAP.match, last.rests) if gap]
    widths: dict[int, int] = {}  # the narrowest gap after each length of field
    for text, gap in zip(last.texts, gaps, strict=True):
        if gap[2] is None:
            widths[len(text)] = min(len(gap[1]), widths.get(len(text), len(gap[1])))
    least = min(widths.values(), default=1)
    column = min((length + width for length, width in widths.items()), default=0)
    source = COLOURS if any(gap.start(1) for gap in gaps) else ""
    if least and len(widths) > 1 and column > max(widths):  # padded, as `INFO  ` is by `DEBUG `
        padded = (rf"(?<=\s\S{{{n}}}) {{1,{column - n}}}+" for n in range(1, column))
        source += rf"(?:{'|'.join(padded)}|[ \t]|{_LINE_END})"
    elif least == 2:  # any more is an indent, which is learnt by itself
        source += rf"(?:[ \t]{{1,2}}+|{_LINE_END})"
    elif least:
        source += rf"(?:[ \t]|{_LINE_END})"
    pattern, rests = re.compile(source), []
    for text, rest in zip(last.texts, last.rests, strict=True):
        found = pattern.match(f" {text}{rest}", len(text) + 1)
        rests.append(found.string[found.end() :] if found else rest)
    return source, rests


def _needs_exact_words(fields: list[Field], has_clock: bool, whole_log: bool) -> bool:
    """A word or two could be anything's, so those must be the very words that were seen."""
    if any(field.is_clock for field in fields):
        return False
    if is_word_and_colon(fields) or not fields[-1].is_delimiter:
        return True
    return not has_clock and len(fields) <= 3 and not whole_log


def _spell(field: Field, exact: bool) -> str:
    if field.is_mark:
        return re.escape(field.texts[0])
    if field.is_number:
        is_time = all(re.search(r"\d\d:\d\d", text) for text in field.texts)
        return rf"(?=[\w.+/-]*?\d\d:\d\d){NUMBER}" if is_time else NUMBER
    if field.is_quiet_level and field.kind in ("word", "["):
        return rf"{QUIET_LEVEL}\b" if field.is_word else rf"\[ *+{QUIET_LEVEL} *+\]"
    if exact and not field.is_hash:
        return rf"(?!.?{_ALARM})(?:{'|'.join(map(_spell_shape, sorted(field.shapes)))})(?!\w)"
    if field.is_word:
        return rf"(?!{_ALARM}){WORD}"
    counts = all("0" in shape and not shape[1:].lstrip()[0].isalpha() for shape in field.shapes)
    start = r"(?=. *+[^a-zA-Z])" if counts else ""
    return rf'{start}(?!.[^\])>"\n]{{0,80}}?\b{_ALARM}){BRACKETS[field.kind]}'


def _spell_shape(shape: str) -> str:
    return re.sub(r"(?:\\ )++", " *+", re.escape(shape)).replace("0", r" *+\d++")
