"""The settings and versions that a log prints, by name."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from logtui.model.lines import Lines
from logtui.model.slicing import paced
from logtui.parsers.engine.matcher import Matcher
from logtui.parsers.text.layers import TIME
from logtui.parsers.text.metric_names import Measure, measure
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body
from logtui.query.scanning import marked_lines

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
# pip list; and conda list, with its build and channel.
_TABLE = rf"^ *+([A-Za-z][\w.-]{{0,120}}+)  ++{_DOTTED}(?: ++\w{{1,60}}+(?: ++[\w-]++)?)?$"
# A marker for Hyperscan, and a pattern of which each match is a name and a version. Those whose
# change most often breaks a job come first.
_VERSIONS = {
    "Successfully installed ": r" ([A-Za-z][\w.-]{0,120})-(\d[\w.+!]{0,60}+)(?= |$)",
    "already satisfied: ": rf"satisfied: {_NAME}.* \({_VERSION}\)$",  # pip
    r"\w==[0-9]": rf"^[ +]*+{_NAME}=={_VERSION}$",  # uv, and pip freeze
    r"\w  +[0-9]+\.[0-9]": _TABLE,
    r"\+[^ \n]* [^ \n]+ [^ \n]*[0-9]\.[0-9]+\.": rf"^\+ {_NAME} {_DOTTED}(?:$| \()",  # pnpm
    # Cargo, Go, Bundler, Poetry and Composer.
    r"(Compiling|ownloading|Downloaded|Installing|Using)[^ \n]* [^ \n]+ [^ \n]*[0-9]\.[0-9]": (
        r"^[ •-]*+(?:Compiling|go: downloading|Downloaded|Installing|Using) "
        rf"{_NAME} \(?{_DOTTED}(?:$|\)| \(| with)"
    ),
    r"\.(jar|pom) \(": r"Downloaded.*/([\w.-]{1,120}+)/(\d[\w.-]{0,60}+)/\1-\2\.",  # Maven
    r"[ 0-9][0-9]\) [^ \n]+/": rf"(?<!\S)\d{{1,3}}\) ([\w+.-]{{1,60}}+)/{_VERSION}",  # modules
    "Successfully set up ": rf"set up {_NAME} (?:version |\(){_DOTTED}",
    r"[A-Za-z] [Vv]ersion[ :=.]+v?[0-9]|node: v": (
        r"(?:^|INFO )(?!Current runner)([A-Za-z][\w+-]{0,40}+(?: [A-Za-z]{2,20}+)??)"
        rf"(?: [Vv]ersion[ :=.]++|(?<=^node): ){_DOTTED}"
    ),
    "Download action ": r"repository '([^']{1,200}+)' \(SHA:([0-9a-f]{7})",
    "Setting up ": rf"^Setting up {_NAME}(?::\w++)? \({_VERSION}\)",  # apt
}
_MARKERS = Matcher([marker.encode() for marker in _VERSIONS], keep=True)
_PATTERNS = [lazy(pattern) for pattern in _VERSIONS.values()]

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


def versions_in(lines: Lines, span: range) -> Values:
    found: list[list[PrintedSetting]] = [[] for _ in _PATTERNS]
    for line, row in marked_lines(lines, _MARKERS, span):
        pairs = _PATTERNS[row].findall(_payload(lines.text(line)))
        found[row] += (PrintedSetting(name, version, line) for name, version in pairs)
    values: Values = {}
    for pattern, rows in zip(_VERSIONS.values(), found, strict=True):
        for each in _of_versions(rows) if pattern is _TABLE else rows:
            values.setdefault(each.name.lower().replace("_", "-"), {}).setdefault(each.value, each)
    return values


def settings_in(lines: Lines, stop: int) -> Values:
    values: Values = {}
    for key, each in _settings(enumerate(paced(map(_payload, lines.texts(0, stop))))):
        value = each.value.strip("'\"")
        values.setdefault(key, {}).setdefault(value, each._replace(value=value))
    return values


def _of_versions(rows: list[PrintedSetting]) -> Iterator[PrintedSetting]:
    """Sizes and times come in tables too, but only a table of versions has some like `1.26.4`."""
    for _, adjacent in groupby(enumerate(rows), lambda at: at[1].line - at[0]):
        table = [each for _, each in adjacent]
        if any(each.value.count(".") >= 2 for each in table):
            yield from table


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
