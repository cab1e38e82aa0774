"""Many failures made few, where the time went, and what a running job is doing."""

from logtui.model.status import Kind
from logtui.query import groups, wording
from logtui.query.failures import describing
from logtui.query.failures.reasons import all_reasons
from logtui.query.query import Query
from logtui.query.times import timing
from logtui.query.times.activity import QUIET_SECONDS, Activity
from tests.logs import RED_JOB, pytest_run, stamped
from tests.support import follow, load


def test_failures_with_one_reason_are_one_entry_and_the_largest_comes_first():
    lone = pytest_run({"test_lone": "FAILED"}, "KeyError: 'a'")
    many = [
        pytest_run({f"test_{n}": "FAILED"}, f"OSError: port {n} at /tmp/x{n} is taken")
        for n in range(3)
    ]
    reasons = all_reasons(Query(load(b"".join([lone, *many]))))
    assert [(reason.size, reason.first.message[:7]) for reason in reasons] == [
        ("3 tests", "OSError"),
        ("", "KeyErro"),
    ]


def test_bare_comparisons_of_other_numbers_in_other_tests_stay_apart():
    runs = [pytest_run({f"test_{n}": "FAILED"}, f"assert {n} == 7") for n in (1, 2)]
    assert len(all_reasons(Query(load(b"".join(runs))))) == 2


def test_skips_are_counted_by_reason():
    results = {"a": "SKIPPED (slow)", "b": "SKIPPED (no GPU)", "c": "SKIPPED (no GPU)"}
    assert describing.skip_reasons(Query(load(pytest_run(results)))) == [("no GPU", 2), ("slow", 1)]


def test_steps_are_timed_by_their_stamps():
    log = load(RED_JOB)
    slowest = timing.slowest(Query(log), Kind.STEP, 2)
    assert [(s, log.tree.name(g)) for s, g in slowest] == [
        (65, "Run pip install ."),
        (35, "Run pytest -v"),
    ]
    assert groups.duration(log.tree, 0) == 103


def test_the_longest_silences_are_found_across_blocks():
    filler = ["x" * 200] * 1000
    log = load(stamped("\n".join([*filler, "+50", *filler, "+900", *filler, "+7", "end"]), step=0))
    assert timing.silences(Query(log), 2) == [(900, 1999), (50, 999)]


def test_times_and_ranges_in_words():
    assert [wording.span(s) for s in (0.012, 12.44, 59.99, 754, 7551)] == [
        "12ms",
        "12.4s",
        "1m 00s",
        "12m 34s",
        "2h 05m",
    ]
    assert wording.exact_span(7551.2) == "2h 05m 51s"
    assert wording.ranks([7, 0, 2, 3, 4]) == "ranks 0,2-4,7"


def quiet_after(later):
    activity = Activity(0)
    pieces = [
        b"".join(b"[rank%d]: step\n" % rank for rank in ranks) for ranks in ([0, 1, 2, 3, 0], later)
    ]
    for now, log in zip((0, QUIET_SECONDS), follow(pieces), strict=True):
        activity.observe(log, now)
    return activity.quiet_ranks()


def test_a_rank_is_quiet_only_while_most_others_print():
    assert quiet_after([0, 1, 3]) == [2]
    assert quiet_after([0]) == []
