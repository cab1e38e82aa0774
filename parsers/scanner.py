"""One pass over a chunk that finds the markers of every awake parser and the signs of the rest."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from logtui.model.arrays import starts_of_runs
from logtui.parsers.chunk import Chunk
from logtui.parsers.jsonl_record import json_spellings
from logtui.parsers.matcher import ONCE, Matcher
from logtui.parsers.rules import Parser, Rule

# What may follow a marker that ends a line: the newline, a CR before it, or a colour reset.
_LINE_ENDS = ("\n", "\r", "\x1b", "^[", "␛")


class Hits(NamedTuple):
    lines: list[int]  # indexes into the chunk, ascending
    masks: list[int]  # for each of them, a bit for every rule that it wakes
    signs: dict[int, int]  # for each sleeping parser that was seen, the first such line


class Step(NamedTuple):
    parser: int
    rule: Rule | None  # None: the parser's `watch`


class Scanner:
    def __init__(self, parsers: tuple[type[Parser], ...], awake: frozenset[int]) -> None:
        self._steps = [
            Step(index, rule) for index in sorted(awake) for rule in (None, *parsers[index].rules)
        ]
        self.watch_bits = {
            step.parser: 1 << bit for bit, step in enumerate(self._steps) if not step.rule
        }
        self.rule_bits = (1 << len(self._steps)) - 1 - sum(self.watch_bits.values())
        self.parser_bits = dict.fromkeys(awake, 0)  # of each parser's rules
        for bit, step in enumerate(self._steps):
            self.parser_bits[step.parser] |= bool(step.rule) << bit
        self._plans: dict[int, tuple[Step, ...]] = {}

        masks: defaultdict[str, int] = defaultdict(int)
        for bit, step in enumerate(self._steps):
            for literal in _spellings(step.rule.markers if step.rule else ()):
                masks[literal] |= 1 << bit
        signs = [
            (literal, index)
            for index, parser in enumerate(parsers)
            if index not in awake
            for literal in _spellings(parser.signs)
        ]
        self._masks = np.array([*masks.values(), *[0] * len(signs)], object)
        self._first_sign = len(masks)
        self._signs = [index for _, index in signs]
        literals = [literal.encode() for literal in (*masks, *(literal for literal, _ in signs))]
        self._matcher = Matcher(literals, [0] * len(masks) + [ONCE] * len(signs), literal=True)

    def scan(self, chunk: Chunk) -> Hits:
        ends, ids = self._matcher.find(chunk.data)
        if not len(ends):
            return Hits([], [], {})
        lines = chunk.starts.searchsorted(ends) - 1
        signs: dict[int, int] = {}
        for hit in np.flatnonzero(ids >= self._first_sign).tolist():
            signs.setdefault(self._signs[ids[hit] - self._first_sign], int(lines[hit]))
        firsts = starts_of_runs(lines)
        masks = np.bitwise_or.reduceat(self._masks[ids], firsts)
        return Hits(lines[firsts].tolist(), masks.tolist(), signs)

    def plan(self, mask: int) -> tuple[Step, ...]:
        """The watchers and rules that a mask wakes, in the order in which they run."""
        plan = self._plans.get(mask)
        if plan is None:
            plan = tuple(step for bit, step in enumerate(self._steps) if mask >> bit & 1)
            self._plans[mask] = plan
        return plan

    def __deepcopy__(self, memo: object) -> "Scanner":
        return self


def scanner_for(parsers: tuple[type[Parser], ...], awake: frozenset[int]) -> Scanner:
    return _compiled(parsers, awake)  # type: ignore[arg-type]  # mypy doubts that classes hash


# Compiling takes milliseconds, and a folder of rank logs needs the same scanner for each.
_compiled = lru_cache(64)(Scanner)


def _spellings(markers: tuple[str, ...]) -> Iterator[str]:
    for marker in markers:
        ends = _LINE_ENDS if marker.endswith("\n") else ("",)
        for literal in (marker.removesuffix("\n") + end for end in ends):
            yield from dict.fromkeys((literal, *json_spellings(literal)))
