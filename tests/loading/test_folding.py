"""A live log of many sources: only what changed is read again, and the result is the report's."""

import random
from collections import Counter

import pytest

from logtui.loading import folding
from logtui.loading.log import Log
from logtui.model.lines import OPEN_END_BYTES, OPEN_HEAD_BYTES
from logtui.model.slicing import Sliced, paced, paced_sort
from logtui.model.status import Kind
from logtui.parsers.engine.dispatcher import Dispatcher
from logtui.query.filtering.line_masks import LineMask
from logtui.query.filtering.pattern import Pattern
from logtui.sources.base import Inputs
from tests.logs import pytest_run
from tests.support import (
    SAMPLES,
    STRICT,
    Memory,
    catch_up,
    counts,
    cut,
    facts,
    load,
    unfolded_lines,
)

SESSION = b"===== test session starts =====\ncollected 9 items\n\n"


def live(*contents):
    sources = [Memory(data) for data in contents]
    return catch_up(Log(Inputs("logs", sources), STRICT)), sources


def by_place(log):
    """The facts, with each line named by its source and its number there."""
    tree, place, speakers = log.tree, log.lines.locate, log.tree.speakers

    def trail(group):
        return tuple((tree.kind(g), tree.name(g), tree.status(g)) for g in tree.path(group))

    lines = range(len(log.lines))
    return {
        "lines": {place(n): (trail(tree.owner(n)), speakers.rank_of_line(n)) for n in lines},
        "groups": Counter(trail(group) for group in range(1, tree.size) if tree.exists(group)),
        "candidates": Counter((place(f.line), f.message) for f in tree.candidates),
        "counts": counts(log),
        "ranks": speakers.ranks(),
        "verdict": log.outcome.verdict,
    }


def crash(rank):
    lines = ("Traceback (most recent call last):", '  File "a.py", line 1, in f', "OSError: 2")
    return "".join(f"[rank{r}]: {line}\n" for r in (rank, rank + 1) for line in lines).encode()


@pytest.mark.parametrize("together", [0, 8])
@pytest.mark.parametrize("seed", range(3))
def test_endings_withdrawn_in_any_order_leave_what_withdrawing_all_does(
    monkeypatch, seed, together
):
    rng = random.Random(seed)
    logs = [path.read_bytes()[:30_000] for path in rng.sample(SAMPLES, 3)]
    logs += [crash(2 * n) + pytest_run({"test_a": "FAILED", "test_b": "PASSED"}) for n in range(8)]
    pieces = [cut(data, 8, seed + number) for number, data in enumerate(logs)]
    turns = rng.sample(list(range(len(logs))) * 8, 8 * len(logs) - 10)

    def follow(at_once):
        monkeypatch.setattr(folding, "MAX_WITHDRAWN_TOGETHER", at_once)
        log, sources = live(*[b""] * len(logs))
        left = list(map(iter, pieces))
        for turn in turns:
            sources[turn].append(next(left[turn]))
            if at_once == len(logs):
                log.folding._changing.extend(range(len(logs)))
            catch_up(log)
        return log

    log = follow(together)
    assert by_place(log) == by_place(follow(len(logs)))
    assert unfolded_lines(log) == list(range(len(log.lines)))


def test_an_append_ends_only_its_own_source_again(monkeypatch):
    log, sources = live(*(b"[rank%d]: step 1\n[rank%d]: 5%%" % (n, n) for n in range(200)))
    finished, finish = [], Dispatcher.finish
    monkeypatch.setattr(
        Dispatcher, "finish", lambda self: (finished.append(self.scope.source), finish(self))
    )
    sources[77].append(b" done\n[rank77]: step 2\n")
    catch_up(log)
    assert finished == [77]


def test_an_open_line_keeps_its_number_and_marks_follow_it():
    log, (first, second) = live(b"one\ntw", b"other\n")
    marks = LineMask(log, Pattern("two").lines).finish()
    first.append(b"o\nthree\n")
    second.append(b"two more")
    catch_up(log)
    assert list(log.lines.texts(0, 9)) == ["one", "two", "other", "three", "two more"]
    assert marks.finish().mask.tolist() == [False, True, False, False, True]


def test_two_sources_that_take_turns_waste_no_group_numbers():
    log, sources = live(crash(0), crash(2))
    sizes = []
    for turn in range(12):
        sources[turn % 2].append(b"more\n")
        sizes.append(catch_up(log).tree.size)
    assert len(set(sizes[2:])) == 1


def test_a_round_comes_in_slices_and_new_lines_do_not_wait_for_it(monkeypatch):
    failures = b"".join(b"t.py::test_%d FAILED [ 50%%]\n" % n for n in range(300))
    log, (source,) = live(SESSION + failures)
    monkeypatch.setattr("logtui.loading.log.ROUND_SECONDS", 0)
    source.append(b"t.py::test_last FAILED [ 50%]\n")
    log.poll()
    for _ in range(50):
        log.step()
    assert (log.in_round, len(log.outcome.failures)) == (True, 300)

    source.append(b"printed meanwhile\n")
    log.poll()
    log.step()
    last = len(log.lines) - 1
    assert (log.in_round, log.lines.text(last)) == (True, "printed meanwhile")
    assert log.tree.enclosing(log.tree.owner(last), Kind.FILE)
    assert unfolded_lines(log) == list(range(last + 1))
    assert facts(catch_up(log)) == facts(load(source.data))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_input_that_comes_in_the_middle_of_rounds_gives_the_same_tree(monkeypatch, sample):
    monkeypatch.setattr("logtui.loading.log.ROUND_SECONDS", 0)
    rng = random.Random(1)
    log, (source,) = live(b"")
    for piece in cut(sample.read_bytes(), 30, seed=2):
        source.append(piece)
        log.poll()
        for _ in range(rng.randrange(150)):
            log.step()
    assert facts(catch_up(log)) == facts(load(source.data))


def test_only_the_ends_of_a_long_progress_bar_are_read(monkeypatch):
    bar = b"".join(b"\r%d%%|###| %d/30000" % (n // 300, n) for n in range(30_000))
    log, (source,) = live(b"start\n2026-01-02T03:04:05Z " + bar)
    lengths, read = [], source.read
    monkeypatch.setattr(
        source, "read", lambda at, length: lengths.append(length) or read(at, length)
    )
    source.append(b"\r100%|####| done")
    assert catch_up(log).lines.text(1) == "100%|####| done"
    assert log.lines.raw(1).startswith(b"2026-01-02T03:04:05Z ")
    assert sum(lengths) < 10 * (OPEN_HEAD_BYTES + OPEN_END_BYTES) < len(bar)
    source.append(b"\n")
    assert catch_up(log).lines.raw(1) == source.data.split(b"\n")[1]


@pytest.mark.parametrize(("items", "gives_way"), [(paced, True), (iter, False)])
def test_work_gives_way_only_where_it_asks_to(items, gives_way):
    assert Sliced(lambda: sum(items(range(1000)))).resume(0) is not gives_way


def test_a_paced_sort_gives_way_and_keeps_the_order_of_equals():
    items, results = [(n * 7919 % 101, n) for n in range(12_000)], []
    work = Sliced(lambda: results.append(paced_sort(items, lambda item: item[0])))
    slices = sum(1 for _ in iter(lambda: work.resume(0), True))
    assert (slices > 2, results) == (True, [sorted(items)])
