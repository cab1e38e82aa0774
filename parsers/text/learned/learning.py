r"""Works out the prefix that some lines share.

    Apr 12 10:00:00 oak2 deploy[811]: ===== test session starts =====
    Apr 12 10:00:01 oak2 deploy[811]:
    Apr 12 10:00:01 oak2 sh[1204]:   File "cart.py", line 3, in total

Fields are taken for as long as the lines agree in their kind. The prefix may end after a clock, or
where what follows reads like a log of its own. The fields up to each such end are a *part*. A line
needs only the first part, and loses as many as it has.

What means something is left on the line: a level such as `ERROR`, and whatever `prefixes` lists.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple, Protocol

from logtui.parsers.text.envelope import clean
from logtui.parsers.text.layers import DATE, DATED_ENVELOPE, FIXED_STAMP, STAMP, TIME
from logtui.parsers.text.learned.fields import (
    ENVELOPE,
    MAX_NAMES,
    MOST,
    QUIET_LEVEL,
    Field,
    first_field,
    is_word_and_colon,
    shape_of,
    without_colour,
)
from logtui.parsers.text.learned.outlines import INDENT, without_numbers
from logtui.parsers.text.learned.spelling import spell_gap, spell_label, spell_part
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import HEADER, OUTERMOST, SIGNATURE
from logtui.parsers.text.stream_labels import LABEL

_MAX_FIELDS, _MAX_FIELDS_WITHOUT_CLOCK = 16, 8
_LONGEST_CLAIMED = 40
# The first lines of a stretch tend to be the most varied, so all of those are read.
_ALL_READ, _THEN_EVERY = 24, 4
# MOST lines must have a clock, and this many a prefix without one. Of those that have the first
# part, all must have each later field: a runner's rows begin alike too, but its heading does not.
_HAVING_FIRST_PART = 0.9
_MIN_BEGINNINGS = 3  # the lines of a log begin in several ways

# The parsers of EasyBuild and BuildKit read these themselves.
_OF_A_FORMAT = rf"== {DATE} |(?P<step>#\d{{1,3}}+ )[\w\[]"
# `[10:00:00]` only looks like UCX's header, and `(oak) ` like the start of Ray's.
_LISTED = lazy(
    rf"(?!\[[\w.-]*?{TIME}\]|\([^()=]*+\)\s)(?:{OUTERMOST}|{HEADER}|{SIGNATURE}|{_OF_A_FORMAT})"
)
_MEANINGFUL = lazy(
    r"(?i)(?<![a-z])(?:rank|loss|epoch)|(?<![\w.-])(?:err|warn|fatal|fail|crit|panic)|error|except"
)
_LOGGER = lazy(rf"\{{|\[?(?:{QUIET_LEVEL}|{DATE})")
_DATED = lazy(DATED_ENVELOPE)
_ENVELOPE = lazy(f"(?m)^{ENVELOPE}")
_USUAL_ENDS = [mark.encode().decode("latin-1") for mark in "|:>│┃»"]
# Labels that launchers and plain wrappers both use.
_PLAIN_LABELS = ("builder", "pod", "service", "node", "srun", "mpich", "pals", "container")


class KnownFormats(Protocol):
    """What the parsers know. A prefix never takes from a line what one of them needs."""

    def claimed_words(self) -> Sequence[str]: ...

    def rules_reading(self, text: str) -> Sequence[Hashable]: ...


class Prefix(NamedTuple):
    source: str  # of a pattern for all that comes before a line's text, its envelope too
    is_label: bool = False  # it says who printed the line, so the reader of ranks must see it
    is_indent: bool = False


def learn_indent(raws: Sequence[bytes]) -> Prefix | None:
    """Of lines that all match `INDENT`."""
    indents = {found["indent"] for found in map(INDENT.match, raws) if found} - {None}
    if not indents or not all(indent.startswith(min(indents)) for indent in indents):
        return None
    return Prefix(_envelope_of(raws) + min(indents).decode(), is_indent=True)


def learn(window: bytes, formats: KnownFormats, whole_log: bool) -> Prefix | None:
    """Plain output has many runs of like lines, so those that begin a `whole_log` need less."""
    # The files of a job's ranks differ in little but their numbers, so one can stand for all.
    learn_from = partial(_learn, formats=formats, whole_log=whole_log)  # type: ignore[arg-type]
    prefix, digits_matter = learn_from(without_numbers(window))
    return learn_from(window)[0] if digits_matter else prefix


@lru_cache(64)
def _learn(window: bytes, formats: KnownFormats, whole_log: bool) -> tuple[Prefix | None, bool]:
    """Also says whether it met anything that other digits might have made something else."""
    raws = window.split(b"\n")
    sample = [*raws[:_ALL_READ], *raws[_ALL_READ::_THEN_EVERY]]
    lines = [_ENVELOPE.sub("", raw.decode("latin-1"), 1) for raw in sample]
    if whole_log and (label := _only_label(lines)):
        return Prefix(_envelope_of(raws) + label, is_label=True), True
    if _begin_with_speakers(lines, whole_log):
        return None, _depend_on_digits(lines)
    parts, digits_matter = [], False
    for part, before, trusted in _parts(lines, formats, whole_log):
        digits_matter |= _depend_on_digits(before)
        if _begin_with_speakers(before, trusted):
            break
        parts.append(part)
    source = "(?:".join(parts) + "|)" * (len(parts) - 1)
    return Prefix(_envelope_of(raws) + source) if parts else None, digits_matter


def _envelope_of(raws: Sequence[bytes]) -> str:
    """The simplest pattern that fits these lines' envelopes. The general one is far slower."""
    found = (_ENVELOPE.match(raw.decode("latin-1")) for raw in raws)
    envelopes = {shape_of(each[0]) for each in found if each} - {""}
    if not envelopes:
        return ""
    return rf"(?>{STAMP} |)" if envelopes == {shape_of(FIXED_STAMP.decode())} else ENVELOPE


def _only_label(lines: list[str]) -> str:
    """A pattern for the label that all of these varied lines have, or ""."""
    text = without_colour(lines[0])
    found = LABEL.match(text)
    if not found or found.lastgroup not in _PLAIN_LABELS or _MEANINGFUL.search(found[0]):
        return ""
    source = spell_label(found[0], coloured=text != lines[0])
    rests = [m.string[m.end() :] for m in map(re.compile(source).match, lines) if m]
    is_log = _are_varied(rests) or _most(rests, _DATED, _LOGGER)
    return source if len(rests) == len(lines) and is_log else ""


def _parts(
    lines: list[str], formats: KnownFormats, whole_log: bool
) -> Iterator[tuple[str, list[str], bool]]:
    """Patterns that end where the prefix may; the lines before each, and if those are trusted."""
    fields: list[Field] = []  # of the part that is being read
    before = rests = lines  # the lines at the start of that part, and after its fields
    needed, has_clock = MOST * len(lines), False
    trusted = whole_log  # as of the start of the part
    for count in range(_MAX_FIELDS):
        field = first_field(rests)
        if len(field.rests) < needed or _has_meaning(field):
            return
        fields.append(field)
        rests = field.rests
        if not has_clock and (count >= _MAX_FIELDS_WITHOUT_CLOCK or field.is_text):
            return
        if not has_clock and field.is_clock:
            needed, has_clock = len(rests), True
        if not has_clock and len(rests) < _HAVING_FIRST_PART * len(before):
            continue
        on_every_line = whole_log and len(rests) == len(lines)
        if not _may_end(fields, has_clock, on_every_line):
            continue
        gap, rests = spell_gap(field)
        if _is_needed(fields, before, rests, formats):
            return
        yield spell_part(fields, has_clock, on_every_line) + gap, before, trusted
        fields, before, needed, trusted = [], rests, len(rests), whole_log or has_clock
        if _most(rests, _DATED):  # a log within a log
            return


def _may_end(fields: list[Field], has_clock: bool, whole_log: bool) -> bool:
    last = fields[-1]
    if not (last.is_delimiter or last.is_spaced) or last.next_character in {*"|:]"}:
        return False
    if last.is_clock or (last.is_delimiter and any(field.is_clock for field in fields)):
        return True
    if not (last.kind in ("[", "|") or last.is_spaced):
        return False
    if not has_clock and fields[0].is_quiet_level:  # Maven's `[INFO] `
        return False
    if not _are_varied(last.rests):
        return (has_clock or whole_log) and _most(last.rests, _DATED, _LOGGER, _LISTED)
    if not has_clock and not whole_log:
        named = any(field.kind in ("word", "[") for field in fields)
        return named and last.is_delimiter and last.is_spaced and _are_wrapped(last.rests)
    if not has_clock and last.is_mark and last.kind not in _USUAL_ENDS:  # `✘ `, or a list's `1) `
        return _are_wrapped(last.rests)
    words = [field for field in fields if field.is_word]
    if last.is_delimiter and not is_word_and_colon(fields):
        return sum(field.is_text for field in words) <= 1
    return _may_end_in_word(fields, words, has_clock)


def _may_end_in_word(fields: list[Field], words: list[Field], has_clock: bool) -> bool:
    """With no delimiter, or only a colon, it takes more to tell a name from the first word."""
    if any(field.is_text for field in words) or fields[-1].next_character:
        return False
    if any(len(field.shapes) > 1 and not (has_clock and field.is_name) for field in words):
        return False
    if words and not has_clock and not fields[-1].is_delimiter:
        return _are_wrapped(fields[-1].rests) or _most(fields[-1].rests, _DATED)
    short = len(fields) <= 2 and all(field.is_name for field in words)
    return short or _are_wrapped(fields[-1].rests)


def _has_meaning(field: Field) -> bool:
    sample = field.texts[:: len(field.texts) // 16 + 1]
    return 2 * len(list(filter(_MEANINGFUL.search, sample))) > len(sample)


def _is_needed(
    fields: list[Field], before: list[str], after: list[str], formats: KnownFormats
) -> bool:
    """Whether a parser looks for one of these fields, or can read the lines only with them."""
    if _cover_claimed(fields, before, formats.claimed_words()):
        return True
    return bool(_usual_rules(before, formats) - _usual_rules(after, formats))


def _usual_rules(lines: list[str], formats: KnownFormats) -> set[Hashable]:
    """The runners' rules that read many of these lines."""
    texts = [clean(line.encode("latin-1")) for line in lines[:: len(lines) // 8 + 1]]
    counts = Counter(rule for text in texts for rule in formats.rules_reading(text))
    return {rule for rule, count in counts.items() if 3 * count > len(texts)}


def _cover_claimed(fields: list[Field], lines: list[str], claimed: Sequence[str]) -> bool:
    for field in (field for field in fields if not field.is_number):
        for text, _ in Counter(field.texts).most_common(MAX_NAMES):
            line = next(line for line in lines if text in line)
            near = line[line.index(text) :][: len(text) + _LONGEST_CLAIMED]
            if any(near.find(word) < len(text) for word in filter(near.__contains__, claimed)):
                return True
    return False


def _depend_on_digits(lines: list[str]) -> bool:
    """A label may count up or take turns, and a number of ten digits may be a time."""
    texts = [without_colour(line).lstrip() for line in lines if not line.startswith("[rank")]
    kinds = {found.lastgroup for found in map(LABEL.match, texts) if found} - {"branch"}
    return bool(kinds) or any(text.startswith("#") or "1" * 10 in text for text in texts)


def _begin_with_speakers(lines: list[str], trusted: bool) -> bool:
    """Whether these begin with what tells who printed them, or which stream they are of."""
    # The first lines are read in a row, since every second line of two streams is of one.
    sample = [without_colour(line) for line in (*lines[:8], *lines[8 :: len(lines) // 16 + 1])]
    listed = [found for found in map(_LISTED.match, sample) if found]
    if 4 * len(listed) > len(sample):
        return not _is_counter(listed, lines)
    labels = [found for found in map(LABEL.match, map(str.lstrip, sample)) if found]
    if 4 * len(labels) <= len(sample):
        return False
    if labels[0].lastgroup == "branch":  # Jenkins' `[linux] `, or any other bracket
        return not trusted and "0" not in shape_of(labels[0][0])
    turns = sum(one[0] != other[0] for one, other in pairwise(labels))
    return turns > 2 or not trusted


def _is_counter(labels: list[re.Match[str]], lines: list[str]) -> bool:
    """`12: ` and `[12] ` are no ranks where they only go up, as lines' numbers and seconds do."""
    if all(label["step"] for label in labels):
        return len({label["step"] for label in labels}) == len(labels) > MAX_NAMES
    if any(label.lastgroup not in ("srun", "mpich") for label in labels):
        return False
    numbers = [int(label["srun"] or label["mpich"]) for label in labels]
    rising = numbers == sorted(numbers) and len(set(numbers)) > MAX_NAMES
    # Ranks may greet in order too, but all in the same words.
    return rising and len(set(map(shape_of, lines))) > MAX_NAMES


def _most(lines: list[str], *beginnings: re.Pattern[str]) -> bool:
    texts = [without_colour(line).lstrip() for line in lines]
    return 2 * sum(any(each.match(text) for each in beginnings) for text in texts) > len(texts)


def _are_varied(lines: list[str]) -> bool:
    beginnings = {shape_of(without_colour(line).strip()[:12])[:4] for line in lines}
    return len(beginnings) >= _MIN_BEGINNINGS


def _are_wrapped(lines: list[str]) -> bool:
    """A tool that prints `Step #1: ` before empty or indented lines too is passing on a log."""
    texts = [without_colour(line) for line in lines]
    odd = [text for text in texts if not text.strip() or text.startswith("   ")]
    return 0 < len(odd) < MOST * len(texts)
