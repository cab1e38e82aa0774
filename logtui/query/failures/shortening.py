"""Fits a message or a line of a log into a width, and keeps the part that says most."""

from collections.abc import Callable

from logtui.parsers.text.patterns import lazy
from logtui.query import wording
from logtui.query.rows.logger_prefix import message_of

# Of a line of megabytes, this much of each end is looked at.
_MAX_CONSIDERED = 2000
_FOLDERS = (
    r"(?<![\w.~+@/\\:…-])(?!\d++/\d)(?:[A-Za-z]:|)[\w.~+@…-]*+(?:[/\\][\w.~+@-]++(?=[/\\]%s))++"
)

_PADDING = lazy(r"(?<=\S)( ) ++|(?<=\S)(\t)\s++|(([-=_*~^.─])\4\4)\4++")
_WRAPPERS = lazy(
    r"^(?:\s*+(?:##\[error\]|\[ERROR\]|E {2,}+|Caused by:|Uncaught(?: exception:|)"
    r"|(?:ERROR|Error|error|Exception):(?= [\w.]{1,200}+(?<=Error|ption):)"
    r"""|Exception in thread "[^"]{1,99}+"))++ *+"""
)
_MODULE = lazy(
    r"(?<![\w./-])(?:[a-z_]\w{0,40}+\.)++(?=[A-Z]\w{0,60}+(?:(?<=Error)|(?<=Exception)))"
)
_OUTER_FOLDERS = lazy(_FOLDERS % r"[\w.~+@-]++[/\\]")
_ALL_FOLDERS = lazy(_FOLDERS % r"\w")
_HASH = lazy(r"(?<!\w)([\da-f]{8})[\da-f]{16,}+(?!\w)")
_DATA = lazy(r"(\[[^\[\]]{24}|\{[^{}]{24})[^\[\]{}]{24,}+(?=[\]}]|$)")
_DEEP_INDENT = lazy(r"^\s{9,}+")
_SENTENCE_END = lazy(r"[\w)]\. [A-Z]| [→·] ")

# What is given up, the least telling first.
_STEPS: tuple[Callable[[str], str], ...] = (
    lambda text: _PADDING.sub(r"\1\2\3", text),
    lambda text: _OUTER_FOLDERS.sub("…", text),
    lambda text: message_of(text) or text,
    lambda text: _WRAPPERS.sub("", text) or text,
    lambda text: _MODULE.sub("", text),
    lambda text: _HASH.sub(r"\1…", text),
    lambda text: _ALL_FOLDERS.sub("…", text),
    lambda text: _DATA.sub(r"\1…", text),
    lambda text: _DEEP_INDENT.sub("", text),
)


def shorten_message(text: str, width: int) -> str:
    """Mask its secrets first."""
    if len(text) > 2 * _MAX_CONSIDERED + width:
        text = f"{text[:_MAX_CONSIDERED]} … {text[-_MAX_CONSIDERED:]}"
    for step in _STEPS:
        if len(text) > width:
            text = step(text)
    return _cut(text, width) if len(text) > width else text


def _cut(text: str, width: int) -> str:
    """A sentence ends in its reason or its numbers. What follows one is mostly advice."""
    tail = width // 3
    if _SENTENCE_END.search(text, 0, width) or not tail:
        return wording.shorten(text, width)
    end = text[-tail:]
    word, space, rest = end.partition(" ")
    if space and len(word) < len(rest):
        end = space + rest
    return wording.shorten(text, width - len(end)) + end
