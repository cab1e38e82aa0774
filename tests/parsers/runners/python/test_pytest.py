import pytest

from logtui.model.status import Kind
from tests.support import as_bytes, causes, counts, fold, follow, outline, statuses
from tests.wrapping import STAMPS

START = "=== test session starts ===\nrootdir: /src\ncollected 3 items\n\n"


def session(body):
    return fold(START.encode() + as_bytes(body))


def named(log, name):
    return next(t for t in log.tree.of_kind(Kind.TEST).tolist() if log.tree.name(t) == name)


def test_a_test_gathers_its_progress_line_traceback_output_and_summary_row():
    log = session("""
        a.py::test_one PASSED                [ 33%]
        a.py::Cart::test_two FAILED          [ 66%]
        b.py::test_three SKIPPED (no scale)  [100%]

        === FAILURES ===
        ___ Cart.test_two ___
        >       assert weight == 3
        E       assert 2 == 3
        E        +  where 2 = weigh()
        --- Captured stdout call ---
        E   not a reason
        === warnings summary ===
        a.py::test_one
          a.py:3: UserWarning: old scale
        === short test summary info ===
        FAILED a.py::Cart::test_two - assert 2...
        === 1 failed, 1 passed, 1 skipped, 1 warning in 1.50s ===
        """)
    assert outline(log, lines=True) == [
        "section pytest [failed] 21",
        "  section header 1-4",
        "  file a.py",
        "    test a.py::test_one [passed] 5",
        "    test a.py::Cart::test_two [failed] 6,10-15,20",
        "  file b.py",
        "    test b.py::test_three [skipped] 7",
        "  section summary 8-9,19",
        "  section warnings summary 16-18",
    ]
    assert causes(log) == [(12, "assert 2 == 3 + where 2 = weigh()")]
    assert log.outcome.failures[0].kind == "assertion"
    assert log.tree.notes == {named(log, "b.py::test_three"): "no scale"}
    assert log.tree.duration(log.tree.owner(20)) == 1.5


@pytest.mark.parametrize("parameters", ["a b", "a[0]", "x::y", "l - r", "x PASSED y", "a] b", "("])
def test_ids_may_hold_anything(parameters):
    name = f"a.py::test_it[{parameters}]"
    log = session(f"""
        {name} FAILED [100%]
        === FAILURES ===
        ___ test_it[{parameters}] ___
        E   KeyError: 1
        === short test summary info ===
        FAILED {name} - KeyError: 1
        === 1 failed in 0.10s ===
        """)
    assert statuses(log) == {name: "failed"}
    assert log.tree.own_lines(named(log, name)).tolist() == [4, 6, 7, 9]


def test_dots_are_counted_and_failures_of_one_title_find_their_own_files():
    log = session("""
        a.py .Fs      [ 50%]
        b.py xXF      [100%]
        === FAILURES ===
        ___ test_same ___
        E   KeyError: 'a'
        ___ test_same ___
        E   KeyError: 'b'
        === short test summary info ===
        FAILED a.py::test_same - KeyError: 'a'
        FAILED b.py::test_same - KeyError: 'b'
        === 2 failed, 1 passed, 1 skipped, 1 xfailed, 1 xpassed in 0.10s ===
        """)
    assert outline(log, lines=True)[2:6] == [
        "  file a.py 5",
        "    test a.py::test_same [failed] 8-9,13",
        "  file b.py 6",
        "    test b.py::test_same [failed] 10-11,14",
    ]
    assert counts(log) == {"passed": 1, "failed": 2, "skipped": 1, "xfailed": 1, "xpassed": 1}


def test_quiet_mode_has_no_header_and_a_bare_footer():
    log = fold("..s   [100%]\n2 passed, 1 skipped in 0.02s\n")
    assert (counts(log), log.outcome.verdict) == ({"passed": 2, "skipped": 1}, "passed")


@pytest.mark.parametrize(
    "parts",
    ["", "=== ERRORS ===\n___ ERROR at teardown of test_b ___\nE   OSError: busy\n"],
    ids=["tb=no", "tb=short"],
)
def test_a_pass_with_an_error_in_teardown_is_one_error(parts):
    log = session(
        f"a.py ..E. [100%]\n{parts}=== short test summary info ===\n"
        "ERROR a.py::test_b - OSError: busy\n=== 3 passed, 1 error in 0.10s ===\n"
    )
    assert counts(log) == {"passed": 2, "error": 1}


def test_a_passed_row_finds_the_test_whose_teardown_failed():
    log = session("""
        a.py .E [100%]
        === ERRORS ===
        ___ ERROR at teardown of test_a ___
        E   OSError: busy
        === short test summary info ===
        PASSED a.py::test_a
        ERROR a.py::test_a - OSError: busy
        === 1 passed, 1 error in 0.10s ===
        """)
    assert counts(log) == {"error": 1}


def test_one_line_tracebacks_are_matched_to_the_summary_by_their_order():
    log = session("""
        a.py FF. [100%]
        === FAILURES ===
        /src/a.py:3: KeyError: 'the whole message'
        /src/a.py:9: assert 1 == 2
        === short test summary info ===
        FAILED a.py::test_a - KeyError: 'the wh...
        FAILED a.py::test_b - assert 1 == 2
        === 2 failed, 1 passed in 0.10s ===
        """)
    assert causes(log) == [(7, "KeyError: 'the whole message'"), (8, "assert 1 == 2")]
    assert log.tree.owner(6) == named(log, "a.py::test_a")


def test_without_capture_a_result_comes_after_the_output():
    log = session("""
        a.py::test_a talking
        ERROR    db:pool.py:3 retrying
        level is ERROR
        PASSED
        a.py::test_b no newlineFAILED
        === 1 failed, 1 passed in 0.10s ===
        """)
    assert outline(log, lines=True)[3:5] == [
        "    test a.py::test_a [passed] 5-8",
        "    test a.py::test_b [failed] 9",
    ]


def test_reruns_are_attempts_and_each_gets_its_own_traceback():
    log = session("""
        a.py::test_a RERUN  [ 50%]
        a.py::test_a PASSED [ 50%]
        a.py::test_b RERUN  [100%]
        a.py::test_b FAILED [100%]
        === RERUNS ===
        ___ test_a ___
        E   OSError: first
        ___ test_b ___
        E   OSError: second
        === FAILURES ===
        ___ test_b ___
        E   OSError: third
        === 1 failed, 1 passed, 2 rerun in 0.10s ===
        """)
    assert outline(log, lines=True)[3:9] == [
        "    test a.py::test_a [flaky]",
        "      attempt attempt 1 [failed] 5,10-11",
        "      attempt attempt 2 [passed] 6",
        "    test a.py::test_b [failed]",
        "      attempt attempt 1 [failed] 7,12-13",
        "      attempt attempt 2 [failed] 8,15-16",
    ]
    assert causes(log) == [(16, "OSError: third")]


def test_a_rerun_among_dots_is_flaky():
    log = session("a.py .R.. [100%]\n=== 3 passed, 1 rerun in 0.10s ===\n")
    assert (counts(log), log.outcome.verdict) == ({"passed": 2, "flaky": 1}, "passed")


def test_a_failed_subtest_fails_a_parent_that_is_printed_as_passed():
    log = session("""
        a.py::Units::test_all PASSED [100%]
        === FAILURES ===
        ___ Units.test_all (unit='kg') ___
        E   AssertionError: too heavy
        === short test summary info ===
        SUBFAILED(unit='kg') a.py::Units::test_all - AssertionError: too heavy
        === 1 failed, 1 passed, 2 subtests passed in 0.10s ===
        """)
    assert (counts(log), causes(log)) == ({"failed": 1}, [(8, "AssertionError: too heavy")])


def test_workers_interleave_and_one_crashes():
    log = session("""
        2 workers [3 items]
        a.py::test_a 
        a.py::test_b 
        [gw0] [ 33%] PASSED a.py::test_a 
        a.py::test_c Fatal Python error: Bus error
        [gw0] [ 66%] PASSED a.py::test_c 
        [gw1] node down: Not properly terminated
        [gw1] [100%] FAILED a.py::test_b 
        === FAILURES ===
        ___ a.py ___
        worker 'gw1' crashed while running 'a.py::test_b'
        === 1 failed, 2 passed in 0.10s ===
        """)
    assert list(statuses(log).values()) == ["passed", "crashed", "passed"]
    assert causes(log)[0] == (9, "Fatal Python error: Bus error")


def test_a_collection_error_counts_once_however_many_workers_report_it():
    part = "___ ERROR collecting a.py ___\nE   ImportError: no scale\n"
    rows = "=== short test summary info ===\n" + "ERROR a.py\n" * 2
    log = session(f"=== ERRORS ===\n{part * 2}{rows}=== 2 errors in 0.10s ===\n")
    assert (statuses(log), counts(log)) == ({"a.py": "error"}, {"error": 1})
    assert [failure.kind for failure in log.outcome.failures] == ["collection-error"]


def test_a_crash_among_dots_is_named_from_the_stack():
    log = session("""
        a.py ..Fatal Python error: Segmentation fault
        Current thread 0x01 (most recent call first):
          File "/src/native.py", line 4 in decode
          File "/src/a.py", line 9 in test_decode
        """)
    assert statuses(log) == {"a.py::test_decode": "crashed"}
    assert counts(log) == {"passed": 2, "crashed": 1}


@pytest.mark.parametrize(
    ("ending", "status"), [("", "crashed"), ("FAILED [100%]\n=== 1 failed in 1.0s ===\n", "failed")]
)
def test_a_timeout_kills_the_process_or_only_the_test(ending, status):
    log = session(f"a.py::test_a +++ Timeout +++\n~~~ Stack of MainThread ~~~\n{ending}")
    assert statuses(log) == {"a.py::test_a": status}


INNER = "=== test session starts ===\nrootdir: {}\ni.py::test_i FAILED [100%]\n=== 1 failed in 0.1s ===\n"


def test_a_session_printed_by_a_test_is_only_its_output():
    log = session(f"a.py::test_a \n{INNER.format('/scratch')}PASSED\n=== 1 passed in 1.0s ===\n")
    assert (statuses(log), log.outcome.verdict) == ({"a.py::test_a": "passed"}, "passed")


def test_a_session_in_captured_output_is_only_output():
    captured = (
        f"=== PASSES ===\n___ test_a ___\n--- Captured stdout call ---\n{INNER.format('/src')}"
    )
    log = session(f"a.py::test_a PASSED [100%]\n{captured}=== 1 passed in 1.0s ===\n")
    assert (statuses(log), log.outcome.verdict) == ({"a.py::test_a": "passed"}, "passed")


@pytest.mark.parametrize(("between", "root"), [("", "/src"), ("Killed\n", "/elsewhere")])
def test_a_session_after_a_killed_one_is_not_nested(between, root):
    log = session(f"a.py::test_a \n{between}{INNER.format(root)}")
    assert statuses(log) == {"a.py::test_a": "crashed", "i.py::test_i": "failed"}


def test_the_same_id_in_another_session_is_another_test():
    log = fold(INNER.format("/src") + START + "i.py::test_i PASSED\n=== 1 passed in 0.1s ===\n")
    assert (counts(log), log.outcome.verdict) == ({"passed": 1, "failed": 1}, "failed")


def test_a_live_log_ends_in_a_running_test():
    logs = follow([f"{START}a.py::test_a ".encode(), b"PASSED [100%]\n=== 1 passed in 1.0s ===\n"])
    log = next(logs)
    assert (statuses(log), log.outcome.verdict) == ({"a.py::test_a": "unfinished"}, "incomplete")
    assert log.tree.owner(4) == named(log, "a.py::test_a")
    assert statuses(next(logs)) == {"a.py::test_a": "passed"}


def test_too_little_coverage_fails_a_green_session():
    reason = "Required test coverage of 90% not reached. Total coverage: 71.00%"
    log = session(f"a.py ... [100%]\nFAIL {reason}\n=== 3 passed in 0.10s ===\n")
    assert causes(log) == [(6, reason)]


def test_a_log_that_starts_late_still_has_the_footers_counts():
    log = fold("FAILED a.py::test_z - KeyError: 1\n=== 3 failed, 40 passed in 9.00s ===\n")
    assert (counts(log), causes(log)) == ({"passed": 40, "failed": 3}, [(1, "KeyError: 1")])


def test_version_3_puts_the_summary_first_and_spells_seconds():
    log = session("""
        a.py .F
        === short test summary info ===
        FAIL a.py::Cart::()::test_b
        === FAILURES ===
        ___ Cart.test_b ___
        E   assert 0
        === 1 failed, 1 passed in 0.10 seconds ===
        """)
    assert (counts(log), causes(log)) == ({"passed": 1, "failed": 1}, [(10, "assert 0")])


def test_slowest_durations_time_the_tests():
    log = session("""
        a.py::test_a PASSED [ 50%]
        a.py::test_b PASSED [100%]
        === slowest 5 durations ===
        2.00s call     a.py::test_b
        0.50s setup    a.py::test_b
        === 2 passed in 3.00s ===
        """)
    assert log.tree.duration(named(log, "a.py::test_b")) == 2.5


@pytest.mark.parametrize("stamp", ["", *STAMPS])
@pytest.mark.parametrize(
    "result",
    ["PASSED", "PASSED   [ 10%]", "PASSED [0.2500s] [ 10%]", "\x1b[32mPASSED\x1b[0m [ 10%]"],
)
def test_runs_of_passes_are_taken_in_bulk(stamp, result):
    names = [f"{file}.py::test_it[{n}]" for file in "ab" for n in range(50)]
    lines = [f"{name} {result}" for name in [*names[:9], *names[8:]]]
    lines += [f"{names[-1]} ERROR [100%]", "=== 100 passed, 1 error in 1.0s ==="]
    log = session("".join(f"{stamp}{line}\n" for line in lines))
    assert statuses(log) == dict.fromkeys(names, "passed") | {names[-1]: "error"}
    assert log.tree.duration(named(log, names[70])) == (0.25 if "s]" in result else None)
    assert sum(name.encode() in log.tree._name_bytes for name in names) < 10


@pytest.mark.parametrize(
    "form",
    ["{}{}", "{}{}   [ 10%]", "{} [0.2500s]{} [ 10%]", "\x1b[33m{}\x1b[0m{}\x1b[32m [ 10%]\x1b[0m"],
)
def test_skips_are_taken_in_bulk_with_their_reasons(form):
    reasons = [None, None, "", "no GPU", "was SKIPPED too", "can't: 5% {off}!"] * 10
    reasons += ["needs f(x) [1.5s]", "naïve", None]
    names = [f"a.py::test_it[SKIPPED-{n}]" for n in range(len(reasons))]
    words = ["PASSED" if reason is None else "SKIPPED" for reason in reasons]
    lines = [
        f"{name} {form.format(word, f' ({reason})' if reason else '')}\n"
        for name, word, reason in zip(names, words, reasons, strict=True)
    ]
    log = session("".join(lines) + "=== 21 passed, 42 skipped in 1.0s ===\n")
    assert counts(log) == {"passed": 21, "skipped": 42}
    assert statuses(log) == dict(zip(names, map(str.lower, words), strict=True))
    assert [log.tree.notes.get(named(log, name)) for name in names] == [r or None for r in reasons]
    assert log.tree.duration(named(log, names[33])) == (0.25 if "s]" in form else None)
    assert sum(name.encode() in log.tree._name_bytes for name in names) < 10


def test_the_order_of_the_dots_tells_which_listed_pass_was_flaky():
    log = session("""
        a.py .RRF.R [ 80%]
        .. [100%]
        === short test summary info ===
        PASSED a.py::test_a
        PASSED a.py::test_c
        PASSED a.py::test_d
        PASSED a.py::test_e
        FAILED a.py::test_b - assert 0
        === 1 failed, 4 passed, 3 rerun in 0.10s ===
    """)
    assert counts(log) == {"passed": 3, "failed": 1, "flaky": 1}
    assert statuses(log)["a.py::test_d"] == "flaky"


@pytest.mark.parametrize(
    ("dots", "footer", "expected"),
    [
        ("R...", "3 passed, 1 rerun", {"passed": 2, "flaky": 1}),
        ("R.F.", "1 failed, 2 passed, 1 rerun", {"passed": 2, "failed": 1}),
    ],
)
def test_workers_reruns_prove_a_flaky_test_only_if_none_failed(dots, footer, expected):
    log = session(f"2 workers [3 items]\n\n{dots} [100%]\n=== {footer} in 0.10s ===\n")
    assert counts(log) == expected


def test_a_failed_test_listed_among_the_reruns_is_one_test():
    log = session("""
        2 workers [3 items]
        R.R.F [100%]
        === FAILURES ===
        ___ test_b ___
        E   assert 0
        === rerun test summary info ===
        RERUN a.py::test_a
        PASSED a.py::test_a
        RERUN a.py::test_b
        FAILED a.py::test_b
        === 1 failed, 2 passed, 2 rerun in 0.10s ===
    """)
    assert statuses(log) == {"a.py::test_a": "flaky", "a.py::test_b": "failed"}
    assert counts(log) == {"passed": 1, "failed": 1, "flaky": 1}


def test_words_before_an_id_are_not_taken_for_its_path():
    log = session("""
        a.py::test_a Checking a.py::test_a PASSED
        see b.py::test_b for more
        PASSED
        my tests/c.py::test_c says hello
        my tests/c.py::test_d PASSED
        my tests/c.py::test_e says goodbye
        SKIPPED
        === 3 passed, 1 skipped in 1.0s ===
        """)
    assert statuses(log) == {
        "a.py::test_a": "passed",
        "my tests/c.py::test_d": "passed",
        "my tests/c.py::test_e": "skipped",
    }
    assert counts(log) == {"passed": 3, "skipped": 1}


def test_an_interrupt_among_dots_shows_where_the_test_hung():
    log = session("""
        a.py F                               [ 33%]
        b.py .

        === short test summary info ===
        FAILED a.py::test_one - assert 2 == 3
        !!! KeyboardInterrupt !!!
        /src/b.py:4: KeyboardInterrupt
        (to show a full traceback on KeyboardInterrupt use --full-trace)
        === 1 failed, 1 passed in 2.13s ===
    """)
    tree, hung = log.tree, log.outcome.failures[-1]
    file = tree.of_kind(Kind.FILE).tolist()[-1]
    assert (tree.name(file), tree.status(file).name) == ("b.py", "UNFINISHED")
    assert (hung.group, tree.lines.text(hung.line)) == (file, "/src/b.py:4: KeyboardInterrupt")


def test_a_lost_worker_is_the_reason_where_the_report_never_comes():
    log = fold("""
        === test session starts ===
        2 workers [2 items]
        test_a.py::test_x
        [gw1] node down: Not properly terminated
        [gw1] [ 50%] FAILED test_a.py::test_x
        """)
    assert statuses(log) == {"test_a.py::test_x": "crashed"}
    assert causes(log) == [(4, "[gw1] node down: Not properly terminated")]


EXIT = "!!!!!!!! _pytest.outcomes.Exit: the till is gone !!!!!!!!\n"


@pytest.mark.parametrize(
    "run",
    [
        f"{START}a.py .\n\n{EXIT}=== 1 passed in 1.04s ===\n",
        f"{START}a.py::test_a PASSED [ 50%]\na.py::test_b \n\n{EXIT}=== 1 passed in 1.04s ===\n",
        f"a.py:3: DeprecationWarning: the scope is unset\n.\n{EXIT}1 passed in 1.04s\n",
    ],
)
def test_an_exit_above_the_footer_fails_the_run_for_its_reason(run):
    log = fold(run)
    assert log.outcome.verdict == "failed"
    assert causes(log)[0] == (run.count("\n") - 1, "Exit: the till is gone")


def test_an_exit_below_the_footer_may_have_had_any_status():
    assert session(f"a.py .\n\n=== 1 passed in 1.04s ===\n{EXIT}").outcome.verdict == "unknown"
    assert session(f"a.py F\n\n=== 1 failed in 1.04s ===\n{EXIT}").outcome.verdict == "failed"
