"""A search pattern, matched in linear time against the displayed text of lines.

RE2 decides what matches. Hyperscan only picks, from the raw bytes of a whole chunk, the few lines
that are worth cleaning and asking about, so it may offer too many but never too few.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from logtui.parsers.engine.chunk import Chunk
from logtui.parsers.engine.matcher import CASELESS, Matcher
from logtui.parsers.text.envelope import clean, without_escapes
from logtui.parsers.text.patterns import lazy

# The longest test ids that people paste have a few hundred characters.
MAX_PATTERN = 2000
MAX_SPANS = 500

# Lines whose displayed text is not simply a part of their bytes: controls, spelt escapes, JSON.
_REWRITTEN = rb'[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\^\[|\xe2\x90\x9b|\xef\xbb\xbf|\{ ?"'
# Jenkins' concealed notes are rewritten too. A NUL stands for them: a pattern would slow each scan.
_NOTE = b"[8mha:"
_NOT_ASCII = rb"[\x80-\xff]"
_TOKEN = lazy(r"(?s)\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*+\]|\{[\d,]*\}|.")


class PatternError(ValueError):
    """The message says what is wrong, in one line."""


class Pattern:
    """Smart case: it ignores case unless it has a capital letter."""

    def __init__(self, text: str, literal: bool = False) -> None:
        if len(text) > MAX_PATTERN:
            raise PatternError(f"a pattern can have at most {MAX_PATTERN:,} characters")
        self.text = text = text.encode(errors="replace").decode()
        self.literal = literal
        letters = text if literal else re.sub(r"\\.", "", text)
        self._caseless = not any(letter.isupper() for letter in letters)
        self._regex = self._compile()

    def spans(self, text: str) -> list[tuple[int, int]]:
        found = islice(self._regex.finditer(text), MAX_SPANS)
        return [match.span() for match in found if match.end() > match.start()]

    def first_span(self, text: str) -> tuple[int, int] | None:
        match = self._regex.search(text)
        return match.span() if match else None

    def lines(self, data: bytes) -> Iterator[int]:
        """Which of these whole raw lines match, as indexes."""
        matches = self._test()
        return (index for index, raw in self._candidates(data) if matches(clean(raw)))

    def _test(self) -> Callable[[str], object]:
        text, search = self.text, self._regex.search
        if not text.isascii() or not (self.literal or re.fullmatch(r"[\w :=/,-]*", text)):
            return lambda line: search(line.encode())
        return (lambda line: text in line.lower()) if self._caseless else lambda line: text in line

    def _compile(self) -> Any:
        import re2

        options = re2.Options()
        options.log_errors = False
        options.literal = self.literal
        options.case_sensitive = not self._caseless
        try:
            return re2.compile(self.text, options)
        except re2.error as error:
            reason = error.args[0]
            reason = reason.decode(errors="replace") if isinstance(reason, bytes) else str(reason)
            if re.search(r"\(\?<?[=!]|\\[1-9]", self.text):
                reason = "look-around and back-references are not supported"
            raise PatternError(reason) from None

    def _candidates(self, data: bytes) -> Iterator[tuple[int, bytes]]:
        if self._sieve is None:
            yield from enumerate(data.split(b"\n")[:-1])
            return
        bare = without_escapes(data)
        if bare is not data and _NOTE in data:
            bare = without_escapes(data.replace(_NOTE, b"[8m\0"))
        ends = self._sieve.find(bare).ends
        if len(ends):
            chunk = Chunk(data, 0)
            starts = chunk.starts if bare is data else Chunk(bare, 0).starts
            for index in dict.fromkeys((np.searchsorted(starts, ends) - 1).tolist()):
                yield index, chunk.raw(index)

    @cached_property
    def _sieve(self) -> Matcher | None:
        loose = self._for_bytes()
        if loose is None:
            return None
        # Running on to the newline gives one callback a line, however often it matches there.
        parts = [b"(?:%s)[^\\n]*\\n" % part for part in (loose, _REWRITTEN)]
        sieve = Matcher(parts, [CASELESS * self._caseless, 0])
        return sieve if sieve.compiles else None

    def _for_bytes(self) -> bytes | None:
        """A pattern that matches the raw bytes of at least all matching lines, if one is known."""
        if not self.text.isascii():
            return _NOT_ASCII if self.literal else None
        if self.literal:
            return b"".join(b"\\x%02x" % byte for byte in self.text.encode())
        tokens = _TOKEN.findall(self.text)
        counts_characters = False
        for index, (token, after) in enumerate(zip(tokens, [*tokens[1:], ""], strict=True)):
            if token in ("^", "$", r"\A", r"\z", r"\b", r"\B"):
                tokens[index] = "(?:)"  # the raw line has a prefix and a CR around its text
            elif re.match(r"\\[pPxQC0-7]|\{\d{3}|\{\d*,\d{3}|\[.*\\[pPx0-7]", token):
                return None  # means something else on bytes, or takes seconds to compile
            elif re.match(r"\.|\\[SWD]|\[(?:\^|.*\\[SWD]|.*:\^)", token):
                counts_characters |= after not in ("*", "+")
        loose = "".join(tokens).encode()
        return loose + b"|" + _NOT_ASCII if counts_characters else loose
