"""Prefixes that nothing in logtui lists: some in the form of real tools', the rest made up."""

import random
from datetime import datetime, timedelta

START = datetime(2026, 4, 9, 23, 58, 50)


def _at(line):
    return START + timedelta(seconds=line * 0.37)


# Each gives the prefix of line `n`.
KNOWN = {
    "ts": lambda n: f"{_at(n):%b %d %H:%M:%S} ",
    "ts -s": lambda n: f"{_at(n):%H:%M:%S} ",
    "journalctl": lambda n: f"{_at(n):%b %e %H:%M:%S} oak {('bash', 'make')[n // 9 % 2]}[{990 + n // 9}]: ",
    "indent": lambda n: "    ",
    "a tab": lambda n: "\t",
    "cat -n": lambda n: f"{n + 1:6}\t",
    "grep -n": lambda n: f"{n + 1}: ",
    "Open Build Service": lambda n: f"[{n // 3:5}s] ",
    "Zuul": lambda n: f"{_at(n):%Y-%m-%d %H:%M:%S.%f} | controller | ",
    "Bamboo": lambda n: f"{('build', 'build', 'error')[n // 5 % 3]}\t{_at(n):%d-%b-%Y %H:%M:%S}\t",
    "TeamCity": lambda n: f"[{_at(n):%H:%M:%S}]{' iW'[n // 7 % 3]}:\t [Step 1/2] ",
    "Cloud Build": lambda n: 'Step #2 - "unit-tests": ',
    "Heroku": lambda n: f"{_at(n):%Y-%m-%dT%H:%M:%S.%f}+00:00 app[run.{8812 + n // 500}]: ",
    "a logger": lambda n: f"{_at(n):%Y-%m-%d %H:%M:%S},{n % 1000:03} {('INFO', 'DEBUG')[n % 7 == 3]:<5} ",
    "a quote": lambda n: "> ",
    "a container": lambda n: "builder  | ",
    "grey": lambda n: f"\x1b[90m[{_at(n):%H:%M:%S}]\x1b[0m ",
}  # fmt: skip
_CLOCKS = (
    *("%H:%M:%S", "%H:%M:%S.%f", "%Y/%m/%d %H:%M:%S", "%d.%m.%Y %H:%M:%S", "%b %d %H:%M:%S"),
    *("%Y%m%d-%H:%M:%S", "%a %b %e %H:%M:%S %Y", "%s.%f", "%Y-%m-%d %H:%M:%S,%f"),
)
_NAMES = ("agent", "bld", "exec", "lane", "oak", "pool.eu", "runner", "shard_b", "vm", "x86-big")


def invented(seed):
    """Up to three columns of a clock, a counter and names, with brackets, padding and marks."""
    rng = random.Random(seed)
    columns = [
        make(rng) for make in rng.sample((_clock, _counter, _name, _name), rng.randint(1, 3))
    ]
    between, end = (
        rng.choice((" ", " ", " | ", "\t", " - ")),
        rng.choice((" | ", " > ", " :: ", " │ ")),
    )
    forms = [rng.choice(("{}", "{}", "[{}]", "({})", "<{}>")) for _ in columns]
    if forms[-1] != "{}":
        end = rng.choice((" ", " ", ": ", end))
    return lambda n: between.join(f.format(c(n)) for f, c in zip(forms, columns, strict=True)) + end


def _clock(rng):
    form = rng.choice(_CLOCKS)
    return lambda n: _at(n).strftime(form)


def _counter(rng):
    form, start = (
        rng.choice(("{:>6}", "{:06}", "+{}ms", "#{}", "seq={}")),
        rng.choice((0, 90, 9950)),
    )
    return lambda n: form.format(start + n)


def _name(rng):
    names, turn = rng.sample(_NAMES, rng.choice((1, 1, 2, 3))), rng.choice((20, 70, 300))
    width = rng.choice((0, 0, 9))
    return lambda n: names[n // turn % len(names)].ljust(width)


def prefixed(data, prefix, first=0):
    lines = data.removesuffix(b"\n").split(b"\n")
    return b"".join(prefix(n).encode() + line + b"\n" for n, line in enumerate(lines, first))
