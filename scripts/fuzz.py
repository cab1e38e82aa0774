"""Fuzz the parsers with atheris, checking the properties that must hold for any bytes at all.

    pip install atheris
    python -m scripts.fuzz WORK_FOLDER [FOLDER_OF_LOGS ...] [--seconds 600]

It starts from pieces of the samples, of the tests' inline logs and of any logs given, and resumes
from WORK_FOLDER/corpus. A fault does not stop it: the first input that shows each one is cut down
and saved in WORK_FOLDER/faults, beside its traceback.
"""

import argparse
import ast
import itertools
import json
import random
import re
import sys
import textwrap
import traceback
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import atheris

with atheris.instrument_imports(include=["logtui"]):
    from logtui.loading.log import Log
    from logtui.parsers.engine.matcher import ONCE, Matcher
    from logtui.parsers.registry import FORMATS
    from logtui.query.query import Query
    from logtui.reports import as_json, junit, markdown, summary

from logtui.sources.base import Inputs
from tests.support import PROJECT, SAMPLES, STRICT, Memory, cut, facts, follow, load, unfolded_lines

MAX_INPUT = 6000  # bytes: room for a whole small test session
PIECE_LINES = 40
PIECES_PER_LOG = 3
SLOW_CHECKS_EVERY = 10
# What is hidden from a line's text can land inside a marker, which is then rightly not found.
SPLITS_MARKERS = re.compile(rb"[^\t\n -~]|\^\[|\\u")
# Each is put in place of a number.
ODD_NUMBERS = (b"0", b"1", b"2", b"-1", b"99", b"65536", b"999999999", b"9" * 30, "٣²".encode())


def check(data: bytes, thorough: bool) -> None:
    log = load(data)
    assert bool(log.outcome.failures) == (log.outcome.verdict == "failed"), "no cause"
    assert log.tree.owners.array[: len(log.lines)].all(), "a line has no owner"
    if not thorough:
        return
    check_views(log)
    halves = [Memory(half, f"rank{n}/stderr.log") for n, half in enumerate(cut(data, 2, seed=1))]
    check_views(Log(Inputs("job", halves), STRICT).load())
    expected = facts(log)
    *_, followed = follow(cut(data, 4, seed=1))
    assert facts(followed) == expected, "following in pieces gives another tree"
    if not SPLITS_MARKERS.search(data):
        plain = facts(load(data, STRICT._replace(every_line=True)))
        assert plain == expected, "a marker is missing"


def check_views(log: Log) -> None:
    assert unfolded_lines(log) == list(range(len(log.lines))), "a line is lost or shown twice"
    query = Query(log)
    report = json.loads("".join(as_json.render(query)))
    assert min(report["counts"].values()) >= 0, "a count is negative"
    ElementTree.fromstring("".join(junit.render(query)))
    for text in (markdown.render(query), summary.render(query, 80, colour=False)):
        assert "\x1b" not in "".join(text), "an escape reaches the terminal"


def fault_in(data: bytes, thorough: bool) -> tuple[str, str] | None:
    """A name for the place that failed, and the traceback."""
    try:
        check(data, thorough)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        name = f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
        return name, traceback.format_exc()
    return None


def shortened(data: bytes, name: str) -> bytes:
    """Without the lines that the fault does not need."""
    lines = data.split(b"\n")
    for width in (8, 1):
        for start in reversed(range(0, len(lines), width)):
            fewer = lines[:start] + lines[start + width :]
            if (fault := fault_in(b"\n".join(fewer), True)) and fault[0] == name:
                lines = fewer
    return b"\n".join(lines)


def try_input(data: bytes, faults: Path) -> None:
    if fault := fault_in(data, zlib.crc32(data) % SLOW_CHECKS_EVERY == 0):
        name, trace = fault
        if not (faults / f"{name}.log").exists():
            (faults / f"{name}.log").write_bytes(shortened(data, name))
            (faults / f"{name}.txt").write_text(trace)
            print(f"fault: {name}", flush=True)


def mutated(data: bytes, size: int, seed: int, seeds: list[bytes]) -> bytes:
    """Parsers keep state from line to line, so most changes move whole lines."""
    rng = random.Random(seed)
    lines = data.split(b"\n")
    for _ in range(rng.randrange(1, 5)):
        at, other = rng.randrange(len(lines)), rng.randrange(len(lines))
        donor = rng.choice(seeds).split(b"\n")
        donor = donor[rng.randrange(len(donor)) :]
        match rng.randrange(9):
            case 0:
                lines[at : at + rng.randrange(2, 9)] = [lines[at]]
            case 1:
                lines[at:at] = lines[other : other + rng.randrange(1, 9)]
            case 2:
                lines[at], lines[other] = lines[other], lines[at]
            case 3 | 4:
                lines[at:at] = donor[: rng.choice((1, 3, PIECE_LINES))]
            case 5:
                lines[at] = lines[at][: rng.randrange(80)] + donor[0][rng.choice((0, at)) :]
            case 6:
                lines[at] = re.sub(rb"\d+", lambda n: rng.choice((n[0], *ODD_NUMBERS)), lines[at])
            case _:
                lines[at] = atheris.Mutate(lines[at], len(lines[at]) + 60)
    return b"\n".join(lines)[:size]


def inline_logs() -> Iterator[bytes]:
    for path in sorted((PROJECT / "tests").rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Constant) and str(node.value).count("\n") > 1:
                yield textwrap.dedent(str(node.value)).encode(errors="replace")


def pieces(path: Path, count: int, wanted: Matcher) -> Iterator[bytes]:
    """Runs of lines, each around a different word that the parsers look for."""
    data = path.read_bytes()
    found = wanted.find(data).ends.tolist()
    for offset in random.Random(0).sample(found, min(count, len(found))):
        start = max(data.count(b"\n", 0, offset) - PIECE_LINES // 2, 0)
        yield b"\n".join(line[:400] for line in data.split(b"\n")[start : start + PIECE_LINES])


def words() -> list[bytes]:
    markers = (marker for each in FORMATS for rule in each.parser.rules for marker in rule.markers)
    signs = (sign for each in FORMATS for sign in each.signs)
    return sorted({word.encode() for word in itertools.chain(markers, signs)})


def sow(corpus: Path, folders: list[Path]) -> None:
    given = (path for folder in folders for path in sorted(folder.rglob("*.log")))
    wanted = Matcher(words(), [ONCE] * len(words()), literal=True)
    seeds = itertools.chain(
        inline_logs(),
        *(pieces(path, 4 * PIECES_PER_LOG, wanted) for path in SAMPLES),
        *(pieces(path, PIECES_PER_LOG, wanted) for path in given),
    )
    corpus.mkdir(parents=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed[:MAX_INPUT])


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    options.add_argument("work", type=Path)
    options.add_argument("folders", type=Path, nargs="*")
    options.add_argument("--seconds", type=int, default=600)
    args = options.parse_args()
    corpus, faults, dictionary = (args.work / name for name in ("corpus", "faults", "words.dict"))
    if not corpus.exists():
        sow(corpus, args.folders)
    faults.mkdir(exist_ok=True)
    spelt = ("".join(f"\\x{byte:02x}" for byte in word[:64]) for word in words())
    dictionary.write_text("".join(f'"{word}"\n' for word in spelt))
    seeds = [path.read_bytes() for path in sorted(corpus.iterdir())]
    flags = {
        "dict": dictionary,
        "max_len": MAX_INPUT,
        "max_total_time": args.seconds,
        "timeout": 60,
        "artifact_prefix": f"{faults}/",
        "print_final_stats": 1,
    }
    atheris.Setup(
        [sys.argv[0], str(corpus), *(f"-{name}={value}" for name, value in flags.items())],
        lambda data: try_input(data, faults),
        custom_mutator=lambda data, size, seed: mutated(data, size, seed, seeds),
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
