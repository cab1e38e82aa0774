"""Counts the steps that `re` would take, on texts made to pump each repeat of a pattern.

`re` has no counter, and timings vary, so this walks the parsed pattern as a backtracking engine does.
"""

import re
from functools import cache
from itertools import islice
from re import _compiler, _parser
from re import _constants as op

# A repeat with a bound above this is cut down to it, so that short texts pass the bound.
BOUND = 6
SMALL, LARGE = 32, 128
_CHARACTER = (op.LITERAL, op.NOT_LITERAL, op.ANY, op.IN)
_REPEATS = (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT)
_LOOKS = (op.ASSERT, op.ASSERT_NOT)
_ALPHABET = "a1 A=_-.:/[(\"'\t,"


def worst_pump(source, anywhere):
    """A text on which the steps grow faster than its length, or None."""
    parsed = _parser.parse(source.decode("latin-1") if isinstance(source, bytes) else source)
    for head, unit in _pumps(parsed):
        small, large = (head + unit * n + "\x01!" for n in (SMALL // 4, SMALL))
        if len(unit) < 4:
            small, large = (head + unit * n + "\x01!" for n in (SMALL, LARGE))
        few = _Engine(parsed, small).count(anywhere)
        if few > 4 * len(small) and _Engine(parsed, large, 8 * few).count(anywhere) > 8 * few:
            return small
    return None


@cache
def _compiled(kind, value, flags):
    state = _parser.State()
    state.flags = flags
    return _compiler.compile(
        _parser.SubPattern(state, [(kind, list(value) if kind is op.IN else value)])
    )


def _single(kind, value, flags=re.UNICODE):
    return _compiled(kind, tuple(value) if kind is op.IN else value, int(flags)).match


class _Engine:
    def __init__(self, parsed, text, most=100_000):
        self.parsed, self.text, self.most, self.steps = parsed, text, most, 0

    def count(self, anywhere):
        start = 0
        while start <= (len(self.text) if anywhere else 0):
            start = max(next(self.ends(self.parsed.data, 0, start), 0), start + 1)
        return self.steps

    def ends(self, items, index, at):
        """Each place at which `items[index:]` can end, in the order in which they are tried."""
        while index < len(items) and items[index][0] in (*_CHARACTER, op.AT):
            self.steps += 1
            match = _single(*items[index], self.parsed.state.flags)(self.text, at)
            if not match:
                return
            index, at = index + 1, match.end()
        if index == len(items):
            yield at
        elif self.steps <= self.most:
            for end in self.choices(*items[index], at):
                yield from self.ends(items, index + 1, end)

    def choices(self, kind, value, at):
        if kind is op.SUBPATTERN:
            yield from self.ends(value[3].data, 0, at)
        elif kind is op.ATOMIC_GROUP:
            yield from islice(self.ends(value.data, 0, at), 1)
        elif kind is op.BRANCH:
            for branch in value[1]:
                yield from self.ends(branch.data, 0, at)
        elif kind in _LOOKS:
            start = at if value[0] > 0 else at - value[1].getwidth()[0]
            found = start >= 0 and next(self.ends(value[1].data, 0, start), None) is not None
            yield from [at] * (found == (kind is op.ASSERT))
        elif kind in _REPEATS:
            least, most, body = value
            most = most if most is op.MAXREPEAT else min(most, max(least, BOUND))
            for end in self.repeats(body.data, least, most, kind is op.MIN_REPEAT, at):
                yield end
                if kind is op.POSSESSIVE_REPEAT:
                    return
        else:
            assert kind is op.GROUPREF, f"{kind} is not modelled"

    def repeats(self, body, least, most, reluctant, at):
        if reluctant and least <= 0:
            yield at
        for end in self.ends(body, 0, at) if most and self.steps <= self.most else ():
            if end > at or least > 0:
                yield from self.repeats(body, least - 1, most - 1, reluctant, end)
        if not reluctant and least <= 0:
            yield at


def _pumps(parsed):
    """For each repeat: a text that reaches it, then what it takes, alone or with what follows."""
    stops = []
    _walk(parsed, "", stops)
    heads = list(dict.fromkeys(head for head, _ in stops))
    pumps = {}
    for head, units in stops:
        onward = [h[len(head) :] for h in heads if h.startswith(head) and h != head][:6]
        for unit in (*units, *onward, *(o + units[0] for o in onward)) if units else ():
            pumps[head, unit] = pumps["", head + unit] = None
    return [(head, unit) for head, unit in pumps if unit]


def _walk(items, text, stops):
    """Extends `text` to match `items`, and notes the text so far after each part."""
    for kind, value in items:
        if kind in _CHARACTER:
            text += _characters(kind, value)[0]
        elif kind is op.SUBPATTERN:
            text = _walk(value[3], text, stops)
        elif kind is op.BRANCH:
            text, *_ = [_walk(branch, text, stops) for branch in value[1]]
        elif kind in _LOOKS and value[0] > 0:
            _walk(value[1], text, stops)
        elif kind in _REPEATS:
            least, most, body = value
            unit = _walk(body, text, stops)[len(text) :]
            if most is op.MAXREPEAT:
                one = len(body) == 1 and body[0][0] in _CHARACTER
                stops.append((text, _characters(*body[0]) if one else [unit]))
            text += unit * least
        if kind is not op.LITERAL:
            stops.append((text, []))
    return text


def _characters(kind, value):
    if kind is op.LITERAL:
        return [chr(value)]
    fits = _single(kind, value)
    return list(filter(fits, _ALPHABET)) or [next(filter(fits, map(chr, range(0x10000))))]
