"""A pattern for a metric's values outside a range, so that Hyperscan can find a spike unread.

Numbers are compared as they are printed: above 2.5 are `2.5` and then a digit that is not 0, `2.`
and a digit from 6, a digit from 3, and any two digits.
"""

import re
from decimal import Decimal

_ANY = r"\d+(?:\.\d*)?"
# Exponents are listed, as far as this from the bound's.
_EXPONENTS = 12


def outside(name: str, low: float, high: float) -> str:
    anything = rf"{_ANY}(?:[eE][-+]?\d+)?"
    above = _beyond(high, 1) if high >= 0 else f"{anything}|-(?:{_beyond(-high, -1)})"
    below = f"-(?:{_beyond(-low, 1)})" if low <= 0 else f"-{anything}|{_beyond(low, -1)}"
    key = re.escape(name.partition(" (")[0])
    return rf"\W{key}(?: \(\w+\))?[\"' :=(\[]+(?:{above}|{below})(?:[^\w.,]|,\D|m?s\W)"


def _beyond(bound: float, direction: int) -> str:
    """Numbers with no sign that are greater than the bound, or with `direction` -1 smaller."""
    exact = Decimal(repr(abs(bound)))
    power = exact.adjusted() if bound else -_EXPONENTS
    powers = range(power + direction, power + direction * _EXPONENTS, direction)
    others = "|".join(map(_exponent, powers))
    return (
        rf"{_plain(exact, direction)}|[1-9](?:\.\d*)?[eE](?:{others})"
        rf"|(?:{_plain(exact.scaleb(-power), direction)})[eE]{_exponent(power)}"
    )


def _exponent(power: int) -> str:
    return rf"\+?0?{power}" if power >= 0 else f"-0?{-power}"


def _plain(bound: Decimal, direction: int) -> str:
    whole, _, fraction = f"{bound:f}".partition(".")
    digits, decimals = whole + fraction, r"(?:\.\d*)?"
    if direction > 0:
        ways = [rf"[1-9]\d{{{len(whole)},}}{decimals}", rf"{whole}\.{fraction}0*[1-9]\d*"]
    else:
        ways = [rf"\d{{1,{len(whole) - 1}}}{decimals}"] if len(whole) > 1 else []
        if fraction.strip("0"):
            ways.append(whole)
    for at, digit in enumerate(map(int, digits)):
        first, last = (digit + 1, 9) if direction > 0 else (0, digit - 1)
        if first > last:
            continue
        if at < len(whole):
            rest = r"\d" * (len(whole) - at - 1)
            ways.append(f"{whole[:at]}[{first}-{last}]{rest}{decimals}")
        else:
            ways.append(rf"{whole}\.{digits[len(whole) : at]}[{first}-{last}]\d*")
    return "|".join(ways) or "-"  # nothing is below 0, and "-" matches no number
