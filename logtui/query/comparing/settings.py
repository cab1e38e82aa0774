"""The settings and versions that a log prints, by name."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from logtui.model.lines import Lines
from logtui.model.slicing import paced
from logtui.parsers.engine.chunk import Chunk
from logtui.parsers.engine.matcher import Matcher
from logtui.parsers.text.layers import TIME
from logtui.parsers.text.metric_names import Measure, measure
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body

# A job installs and configures before it works, so only its start is read: this many blocks of
# 64 KB for versions, and this many lines for settings, which are far slower to find.
MAX_BLOCKS, MAX_LINES = 1024, 20_000
# One line can list a whole environment.
MAX_LINE = 50_000
# pprint's nesting is looked for this far into a line.
MAX_NESTED = 200
# This many names in a row, or on one line, are a dump of settings and not prose.
MIN_DUMP = 3


class PrintedSetting(NamedTuple):
    name: str
    value: str
    line: int


# By a key that is the same in every run: each different value, where it is first printed.
Values = dict[str, dict[str, PrintedSetting]]

_NAME = r"(@?[A-Za-z][\w./+-]{0,120}+)"
_VERSION = r"v?(\d[\w.+:~!-]{0,60}+)"
_DOTTED = r"v?(\d{1,9}+\.\d[\w.+-]{0,60}+)"


class _Assignment:
    def __init__(self, marker: str, pattern: str) -> None:
        """`marker` is a pattern for Hyperscan. Each match of `pattern` is a name and a version."""
        self.marker, self.pattern = marker.encode(), lazy(pattern)


# pip list; and conda list, with its build and channel.
_TABLE = _Assignment(
    r"\w  +[0-9]+\.[0-9]",
    rf"^ *+([A-Za-z][\w.-]{{0,120}}+)  ++{_DOTTED}(?: ++\w{{1,60}}+(?: ++[\w-]++)?)?$",
)
# Those whose change most often breaks a job come first.
_VERSIONS = (
    _Assignment("Successfully installed ", r" ([A-Za-z][\w.-]{0,120})-(\d[\w.+!]{0,60}+)(?= |$)"),
    _Assignment("already satisfied: ", rf"satisfied: {_NAME}.* \({_VERSION}\)$"),  # pip
    _Assignment(r"\w==[0-9]", rf"^[ +]*+{_NAME}=={_VERSION}$"),  # uv, and pip freeze
    _TABLE,
    _Assignment(
        r"\+[^ \n]* [^ \n]+ [^ \n]*[0-9]\.[0-9]+\.", rf"^\+ {_NAME} {_DOTTED}(?:$| \()"
    ),  # pnpm
    # Cargo, Go, Bundler, Poetry and Composer.
    _Assignment(
        r"(Compiling|ownloading|Downloaded|Installing|Using)[^ \n]* [^ \n]+ [^ \n]*[0-9]\.[0-9]",
        r"^[ •-]*+(?:Compiling|go: downloading|Downloaded|Installing|Using) "
        rf"{_NAME} \(?{_DOTTED}(?:$|\)| \(| with)",
    ),
    _Assignment(
        r"\.(jar|pom) \(", r"Downloaded.*/([\w.-]{1,120}+)/(\d[\w.-]{0,60}+)/\1-\2\."
    ),  # Maven
    _Assignment(
        r" [0-9]\) [^ \n]+/|[0-9][0-9]\) [^ \n]+/",
        rf"(?<!\S)\d{{1,3}}\) ([\w+.-]{{1,60}}+)/{_VERSION}",
    ),  # modules
    _Assignment("Successfully set up ", rf"set up {_NAME} (?:version |\(){_DOTTED}"),
    _Assignment(
        r"[A-Za-z] [Vv]ersion[ :=.]+v?[0-9]|node: v",
        r"(?:^|INFO )(?!Current runner)([A-Za-z][\w+-]{0,40}+(?: [A-Za-z]{2,20}+)??)"
        rf"(?: [Vv]ersion[ :=.]++|(?<=^node): ){_DOTTED}",
    ),
    _Assignment("Download action ", r"repository '([^']{1,200}+)' \(SHA:([0-9a-f]{7})"),
    _Assignment("Setting up ", rf"^Setting up {_NAME}(?::\w++)? \({_VERSION}\)"),  # apt
)
_MARKERS = Matcher([statement.marker for statement in _VERSIONS], keep=True)

# pdsh's host before an indented dump; a logger's clock, name and level.
_HEADER = lazy(
    r"(?:[\w.-]{1,64}+: (?= ++\w++ (?:\.\.\.|= )))?"
    rf"(?:.{{0,60}}?{TIME}[\d.,]*+\]?:? ?(?:[-|] )?)?"
    r"(?:.{0,60}?\b(?:INFO|DEBUG)\b *+\]?(?::[\w.]++(?=:))?(?: ?\[[^\]]{1,99}+\])?(?: ?[-:|])? ?"
    r"(?:[\w.:]{1,99}+ ++[-|] )?)?"
)
_KEY = r"[\"']?([A-Za-z_][\w./-]{0,80}+(?: [A-Za-z]{1,20}+){0,3}+)[\"']?"
# `lr: 3e-4`, `lr = 3e-4,`, `lr ....... 3e-4`; or `optimizer:`, with its settings below it.
_ROW = lazy(rf"(\s*+){_KEY}(?: *+:(?: ++|$)| *+= *+| \.{{3,}}+ )(.{{0,300}}?)[,\s]*+$")
# `lr=3e-4`, `'lr': 3e-4` and `--lr 3e-4`, among others on a line.
_PAIR = lazy(
    r"(?<![\w.-])(?:-{0,2}+([A-Za-z_][\w.-]{0,80}+)=|[\"']([\w./-]{1,80}+)[\"']: |"
    r"--([\w.-]{1,80}+) (?!--))"
    r"""('[^']{0,300}+'|"[^"]{0,300}+"|\[[^\[\]]{0,300}+\]|\([^()]{0,300}+\)|[^\s,(){}]{1,300}+(?![({]))"""
)
_FROM_ENVIRONMENT = lazy(r"(NCCL_\w{1,60}+) set by environment to (\S{1,300}?)\.?$")
_ONE_LINE_DUMP = lazy(r"(?:Namespace|Arguments|Args|Config)\(")
_OPENING = lazy(r"(?:^|(?<=': ))\{(?=')")
_IDENTIFIER = lazy(r"[a-z][a-z\d_.]*+|[A-Z][A-Z\d]*+_[A-Z\d_]++")


def versions_in(lines: Lines, start: int, stop: int) -> Values:
    found: list[tuple[int, PrintedSetting]] = []
    first = lines.block_index(start)
    for block in paced(lines.blocks[first : first + MAX_BLOCKS]):
        if block.first >= stop:
            break
        chunk = Chunk(lines.data(block), block.first)
        hits = _MARKERS.find(chunk.data)
        indexes = (np.searchsorted(chunk.starts, hits.ends) - 1).tolist()
        for index, row in dict.fromkeys(zip(indexes, hits.ids.tolist(), strict=True)):
            if start <= (line := block.first + index) < stop:
                pairs = _VERSIONS[row].pattern.findall(_payload(lines.clean(chunk.raw(index))))
                found += ((row, PrintedSetting(name, version, line)) for name, version in pairs)
    others = _in_other_tables([each for row, each in found if _VERSIONS[row] is _TABLE])
    values: Values = {}
    for _, each in sorted(found, key=lambda pair: pair[0]):
        if each in others:
            continue
        values.setdefault(each.name.lower().replace("_", "-"), {}).setdefault(each.value, each)
    return values


def settings_in(lines: Lines, start: int, stop: int) -> Values:
    values: Values = {}
    texts = map(_payload, lines.texts(start, min(stop, start + MAX_LINES)))
    for key, each in _settings(enumerate(paced(texts), start)):
        value = each.value.strip("'\"")
        values.setdefault(key, {}).setdefault(value, each._replace(value=value))
    return values


def _in_other_tables(rows: list[PrintedSetting]) -> set[PrintedSetting]:
    """Sizes and times come in tables too, but only a table of versions has some like `1.26.4`."""
    others: set[PrintedSetting] = set()
    for _, adjacent in groupby(enumerate(rows), lambda at: at[1].line - at[0]):
        table = [each for _, each in adjacent]
        if all(each.value.count(".") < 2 for each in table):
            others.update(table)
    return others


def _payload(text: str) -> str:
    text = body(text[:MAX_LINE]).rstrip()
    header = _HEADER.match(text)
    return text[header.end() :] if header else text


def _settings(texts: Iterator[tuple[int, str]]) -> Iterator[tuple[str, PrintedSetting]]:
    rows: list[tuple[str, PrintedSetting]] = []  # on consecutive lines
    around: list[tuple[int, str]] = []  # the headings above them, with their indents
    for line, text in _unnested(texts):
        pairs = _PAIR.findall(text)
        if len(pairs) >= MIN_DUMP or _ONE_LINE_DUMP.search(text):
            names = (("".join(names), value) for *names, value in pairs)
            yield from ((name, PrintedSetting(name, value, line)) for name, value in names)
        elif found := _FROM_ENVIRONMENT.search(text):
            yield found[1], PrintedSetting(found[1], found[2], line)
        elif row := _ROW.match(text):
            indent, name, value = len(row[1]), row[2], row[3].rstrip("}")
            around = [heading for heading in around if heading[0] < indent]
            if value in ("", "{"):
                around.append((indent, name))
            elif value not in "[(" and ": " not in value:
                key = ".".join([*(heading for _, heading in around), name])
                rows.append((key, PrintedSetting(name, value, line)))
        elif any(map(str.isalnum, text)) and not text.lstrip().startswith("- "):
            yield from _of_a_dump(rows)
            rows = []
    yield from _of_a_dump(rows)


def _unnested(texts: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """pprint puts a heading and its first setting on one line: `{'optim': {'lr': 0.1,`."""
    for line, text in texts:
        start = 0
        for brace in _OPENING.finditer(text, 0, MAX_NESTED) if text.count(", ") < 2 else ():
            yield line, " " * start + text[start : brace.start()]
            start = brace.end()
        yield line, " " * start + text[start:]


def _of_a_dump(rows: list[tuple[str, PrintedSetting]]) -> Iterator[tuple[str, PrintedSetting]]:
    """Outside a dump, only `batch_size: 8` is a setting, and not `Note: slow` or `loss: 0.3`."""
    for key, each in rows:
        plain = _IDENTIFIER.fullmatch(each.name) and " " not in each.value
        measured = measure(each.name) not in (None, Measure.OTHER, Measure.LEARNING_RATE)
        if len(rows) >= MIN_DUMP or (plain and not measured):
            yield key, each
