"""The properties that keep the fast paths honest, on the samples and on damaged copies of them."""

import random

import pytest

from logtui.query.query import Query
from logtui.reports import as_json, junit, markdown, summary
from tests.support import SAMPLES, STRICT, cut, facts, follow, load, unfolded_lines

samples = pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)


def damaged(seed):
    """Lines of two samples dropped, doubled, spliced and shuffled."""
    rng = random.Random(seed)
    lines = [line for path in rng.sample(SAMPLES, 2) for line in path.read_bytes().split(b"\n")]
    start = rng.randrange(len(lines))
    lines = lines[max(start - 400, 0) : start + 400]
    for _ in range(rng.randrange(1, 60)):
        a, b = rng.randrange(len(lines)), rng.randrange(len(lines))
        match rng.randrange(5):
            case 0 if len(lines) > 30:
                del lines[a : a + rng.randrange(1, 8)]
            case 1:
                lines[a:a] = lines[b : b + rng.randrange(1, 20)]
            case 2:
                lines[a] = lines[a][: rng.randrange(100)] + lines[b][rng.randrange(100) :]
            case 3:
                lines[a], lines[b] = lines[b], lines[a]
            case _:
                lines[a : a + 12] = rng.sample(lines[a : a + 12], len(lines[a : a + 12]))
    return b"\n".join(lines)


@samples
@pytest.mark.parametrize("seed", range(3))
def test_any_chunking_gives_the_same_tree(sample, seed):
    data = sample.read_bytes()
    *_, followed = follow(cut(data, 5 + 30 * seed, seed))
    assert facts(followed) == facts(load(data))


@samples
def test_waking_on_every_line_gives_the_same_tree(sample):
    data = sample.read_bytes()
    assert facts(load(data, STRICT._replace(every_line=True))) == facts(load(data))


@samples
def test_a_followed_prefix_gives_that_prefixs_report(sample):
    prefix = b""
    pieces = cut(sample.read_bytes(), 20, seed=7)
    for piece, followed in zip(pieces, follow(pieces), strict=True):
        prefix += piece
        assert facts(followed) == facts(load(prefix))


@samples
def test_unfolding_everything_shows_each_line_once(sample):
    log = load(sample.read_bytes())
    assert unfolded_lines(log) == list(range(len(log.lines)))


@pytest.mark.parametrize("seed", range(60))
def test_a_damaged_log_keeps_every_property(seed):
    data = damaged(seed)
    log = load(data)
    *_, followed = follow(cut(data, 6, seed))
    assert facts(followed) == facts(log) == facts(load(data, STRICT._replace(every_line=True)))
    assert unfolded_lines(log) == list(range(len(log.lines)))
    assert bool(log.outcome.failures) == (log.outcome.verdict == "failed")
    query = Query(log)
    for report in (as_json.render, junit.render, markdown.render):
        assert "".join(report(query))
    assert "".join(summary.render(query, 80, colour=False))


@pytest.mark.parametrize("seed", range(20))
def test_random_bytes_are_shown_as_harmless_lines(seed):
    data = random.Random(seed).randbytes(20_000) + b"\n"
    log = load(data)
    assert unfolded_lines(log) == list(range(data.count(b"\n")))
    shown = "".join(log.lines.texts(0, len(log.lines)))
    assert not [c for c in shown if c != "\t" and (c < " " or "\x7f" <= c <= "\x9f")]
