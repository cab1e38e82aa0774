"""Any regular prefix gives the same tests, verdict and cause, though nothing lists it."""

import random
from functools import cache

import pytest

from logtui.parsers.engine import unprefixing
from tests.invented_prefixes import KNOWN, invented, prefixed
from tests.logs import pytest_run
from tests.ranked import who
from tests.support import (
    RECORDED,
    SAMPLES,
    STRICT,
    causes,
    counts,
    cut,
    facts,
    fold,
    follow,
    load,
    statuses,
)
from tests.wrapping import interleaved, joined, lines_of, wrapped

LOGS = [*SAMPLES, *RECORDED]
PYTEST = next(path for path in SAMPLES if path.name == "pytest.log").read_bytes()
WORDS = ("Fetching the sources", "", "  12 objects", "unpacked jam.tar", "Linking jam", "done")
CHATTER = joined(WORDS[n % len(WORDS)] for n in range(150))
any_known = pytest.mark.parametrize("prefix", KNOWN.values(), ids=KNOWN)


def conclusions(log):
    return log.outcome.verdict, counts(log), statuses(log), causes(log)[:1]


def texts(log):
    return [text.rstrip() for text in log.lines.texts(0, len(log.lines))]


@cache
def bare(path):
    return conclusions(load(path.read_bytes()))


@pytest.mark.parametrize(("index", "path"), list(enumerate(LOGS)), ids=[path.name for path in LOGS])
def test_a_log_reads_the_same_behind_any_prefix(index, path):
    known = list(KNOWN.values())
    for prefix in (*known[index % 9 :: 9], invented(2 * index), invented(2 * index + 1)):
        assert conclusions(load(prefixed(path.read_bytes(), prefix))) == bare(path), prefix(0)


@any_known
def test_the_text_loses_the_prefix_and_the_bytes_keep_it(prefix):
    data = prefixed(PYTEST, prefix)
    log = fold(data)
    assert texts(log) == texts(load(PYTEST))
    assert log.lines.text(3) == load(PYTEST).lines.text(3)
    assert list(log.lines.raws(0, len(log.lines))) == data.splitlines()


# Within a log, the three that are left out are as likely a quotation or a listing.
@pytest.mark.parametrize("name", sorted(KNOWN.keys() - {"a quote", "cat -n", "grep -n"}))
@pytest.mark.parametrize("envelope", [None, "GitHub"])
def test_a_stretch_in_the_middle_of_a_log(name, envelope):
    prefix = KNOWN[name]
    plain, data = CHATTER + PYTEST + CHATTER, CHATTER + prefixed(PYTEST, prefix) + CHATTER
    log = fold(wrapped(data, envelope) if envelope else data)
    assert conclusions(log) == conclusions(load(plain))


@any_known
def test_a_followed_prefix_gives_that_prefixs_report(prefix):
    so_far = b""
    pieces = cut(prefixed(PYTEST, prefix) + CHATTER + prefixed(PYTEST, KNOWN["ts"]), 14, seed=3)
    for piece, followed in zip(pieces, follow(pieces), strict=True):
        so_far += piece
        whole = load(so_far)
        assert (facts(followed), texts(followed)) == (facts(whole), texts(whole))


def test_prefixes_stack_and_a_heading_may_lack_them():
    inner = prefixed(PYTEST, KNOWN["Open Build Service"])
    data = b"-- Journal begins --\n" + prefixed(prefixed(inner, KNOWN["indent"]), KNOWN["ts"])
    assert texts(fold(data))[1:] == texts(load(PYTEST))


def test_a_stretch_is_found_far_into_a_huge_log(monkeypatch):
    monkeypatch.setattr(unprefixing, "LINES_PER_STRIDE", 8)
    data = CHATTER * 9 + prefixed(PYTEST + CHATTER * 2, KNOWN["Zuul"])
    assert counts(fold(data)) == counts(load(PYTEST))


@pytest.mark.parametrize("level", ["[{}]", "{}", "{} jam:", "level={}"])
def test_a_line_keeps_a_level_that_alarms(level):
    def prefix(n):
        return f"{KNOWN['ts'](n)}{level.format('ERROR' if n == 140 else 'INFO')} "

    log = fold(prefixed(CHATTER, prefix))
    assert "ERROR" in log.lines.text(140)
    assert "Apr" not in log.lines.text(140)


def test_ranks_and_labels_keep_their_meaning():
    ranked = interleaved("[rank{}]: ", CHATTER, CHATTER)
    assert who(fold(prefixed(ranked, KNOWN["journalctl"]))) == who(load(ranked))
    own = fold(prefixed(CHATTER, lambda n: f"{KNOWN['ts'](n)}[rank {n % 2}] "))
    assert own.tree.speakers.ranks() == [0, 1]
    labelled = fold(prefixed(CHATTER, lambda n: "jam-1  | "))
    assert texts(labelled) == lines_of(CHATTER)
    assert set(who(labelled)) == {"jam-1"}


def test_a_second_container_that_starts_late_is_a_run_of_its_own():
    green = lines_of(pytest_run({f"test_{n}": "PASSED" for n in range(300)}))
    red = pytest_run({"test_a": "FAILED"})
    alone = prefixed(joined(green[:200]), lambda n: "jam-0  | ")
    log = fold(alone + interleaved("jam-{}  | ", joined(green[200:]), red))
    assert (log.outcome.verdict, counts(log)) == ("failed", {"passed": 300, "failed": 1})


@pytest.mark.parametrize(
    "line",
    [
        " * [new branch]      fix-{n}      -> origin/fix-{n}",
        "[INFO] Downloading from central: jam-{n}.jar",
        "[{n}/150] Building C object jam{n}.o",
        "jam_{n}.py     |   {n} |   80%",
        "    at shop.Cart.total(Cart.java:{n})",
        "Received {n}00 of 5300752101 ({n}.3%), {n}.0 MBs/sec",
        "srun: error: oak{n}: task {n}: Killed",
    ],
)
def test_lines_that_are_only_alike_stay_whole(line):
    data = CHATTER + joined(line.format(n=n) for n in range(150))
    assert texts(fold(data)) == lines_of(data)


def test_a_run_that_a_test_prints_indented_is_only_its_output():
    inner = prefixed(pytest_run({"test_a": "FAILED"}), KNOWN["indent"])
    outer = b"=== RUN   TestRunsPytest\n%s--- PASS: TestRunsPytest (0.10s)\nok  \tjam\t0.1s\n"
    assert counts(fold(outer % inner)) == {"passed": 1}


def unprefixed_in_chunks(lines, sizes):
    """The chunks come with other sources' lines between them."""
    unprefixer, start, chunks = unprefixing.Unprefixer(STRICT), 0, []
    for turn, size in enumerate(sizes):
        if part := lines[start : start + size]:
            numbers = range(start + turn, start + turn + len(part))
            chunks += unprefixer.feed(b"".join(part), numbers, is_last=False)
        start += size
    chunks += unprefixer.finish()
    return b"".join(chunk.data for chunk in chunks)


@pytest.mark.parametrize("seed", range(40))
def test_any_cutting_of_a_patchwork_of_prefixes_gives_the_same_lines(seed):
    rng, data = random.Random(seed), b""
    for _ in range(6):
        lines = rng.choice(LOGS).read_bytes().splitlines(keepends=True)
        piece = b"".join((lines * 9)[: rng.choice((5, 40, 200))])
        for _ in range(rng.choice((0, 1, 1, 2))):
            piece = prefixed(piece, rng.choice((*KNOWN.values(), invented(rng.random()))))
        data += piece
    lines = [line + b"\n" for line in data.removesuffix(b"\n").split(b"\n")]
    whole = unprefixed_in_chunks(lines, [len(lines)])
    assert all(map(bytes.endswith, lines, (line + b"\n" for line in whole.split(b"\n")[:-1])))
    assert unprefixed_in_chunks(lines, rng.choices((1, 2, 7, 60), k=len(lines))) == whole


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        (" RUN  v4.1.0 /src\n", " × src/a.test.js > {word} {n} {n}ms"),
        ("", "  ✘  {n} [{word}] › a.spec.js:{n}:3 › cart {n} ({n}ms)"),
        ("", "test_total ({word}{n}.CartTest) ... FAIL"),
    ],
    ids=["Vitest", "Playwright", "unittest"],
)
@pytest.mark.parametrize("prefix", [lambda n: "", KNOWN["ts"]], ids=["bare", "ts"])
def test_a_runners_own_rows_are_no_prefix(heading, row, prefix):
    words = "adds", "pays", "ships", "rounds"
    rows = joined(row.format(n=n, word=words[n % 4]) for n in range(1, 141))
    assert counts(fold(prefixed(heading.encode() + rows, prefix))) == {"failed": 140}


def test_a_word_that_parsers_look_for_may_follow_the_prefix():
    trace = b'Traceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: 7\n'
    assert texts(fold(prefixed(trace, KNOWN["journalctl"]))) == lines_of(trace)


def test_a_name_in_brackets_may_change_later():
    log = fold(prefixed(CHATTER * 2, lambda n: "(oak) :: " if n < 200 else "(elm) :: "))
    assert texts(log) == lines_of(CHATTER * 2)


def test_lines_that_differ_only_in_their_digits_are_told_apart_where_those_are_labels():
    def behind(label):
        return texts(fold(prefixed(CHATTER, lambda n: KNOWN["ts"](n) + label(n))))

    assert behind(lambda n: "web1 | ") == lines_of(CHATTER)
    assert behind(lambda n: f"web{n % 2} | ")[:2] == ["web0 | Fetching the sources", "web1 |"]
