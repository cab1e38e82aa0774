from logtui.model.status import Kind
from logtui.parsers.ci.titles import script_title
from tests.support import causes, counts, fold, outline, statuses

STAMP = "2026-01-02T03:04:05.1234567Z"


def gh(*parts):
    """The output of `gh run view --log`, from (job, step, text)."""
    rows = (
        f"{job}\t{step}\t{STAMP} {row}\n" for job, step, text in parts for row in text.split("|")
    )
    return "".join(rows).encode()


def test_a_steps_output_follows_its_script():
    log = fold("""
        Requested labels: ubuntu-latest
        Current runner version: '2.325.0'
        ##[group]Run make test
        make test
        ##[endgroup]
        make: *** No rule to make target 'test'.  Stop.
        ##[error]Process completed with exit code 2.
        Post job cleanup.
        Cleaning up orphan processes
    """)
    assert outline(log, lines=True) == [
        "step Set up job [passed] 1-2",
        "step Run make test [failed] 6-7",
        "  section script 3-5",
        "step Post job cleanup [passed] 8",
        "step Complete job [passed] 9",
    ]
    assert log.outcome.verdict == "failed"
    assert causes(log) == [
        (6, "make: *** No rule to make target 'test'.  Stop."),
        (7, "Process completed with exit code 2."),
    ]


def test_a_job_is_incomplete_until_its_last_line():
    start = "##[group]Run make\nmake\n##[endgroup]\n"
    assert fold(start).outcome.verdict == "incomplete"
    assert fold(start + "Cleaning up orphan processes\n").outcome.verdict == "passed"


def test_no_parser_reads_an_echoed_script():
    log = fold("""
        ##[group]Run cat <<EOF
        cat <<EOF
        ============ test session starts ============
        t.py::test_a FAILED
        echo "##[error]x"
        a.c:1:1: error: only an example
        EOF
        shell: /usr/bin/bash -e {0}
        ##[endgroup]
    """)
    assert outline(log, lines=True) == ["step Run cat <<EOF [unfinished]", "  section script 1-9"]
    assert not log.tree.candidates


def test_a_step_that_starts_with_set_up_is_named_after_its_work():
    log = fold("""
        ##[group]Run set -x
        set -x
        if [[ $GPUS == 2 ]]; then
          COMMAND=ci/two-gpus.sh
        else
          COMMAND=ci/test.sh
        fi
        shell: /usr/bin/bash -e {0}
        env:
          HOOK: other.sh
        ##[endgroup]
    """)
    assert outline(log)[0] == "step Run test.sh [unfinished]"
    assert script_title(["set -e", "cd web", "npm ci \\", "  --silent"]) == "npm ci --silent"
    assert script_title(["# Pick a port", "PORT=80"]) == "Pick a port"
    assert script_title(["set -e"]) is None


def test_a_title_takes_in_the_lines_that_continue_its_command():
    log = fold("##[group]Run uv run \\\nuv run \\\n  pytest\nshell: /bin/sh {0}\n##[endgroup]\n")
    assert outline(log)[0] == "step Run uv run pytest [unfinished]"


def test_a_scripts_own_run_group_is_no_step():
    log = fold("""
        ##[group]Run ./ci
        ./ci
        ##[endgroup]
        ##[group]Run the linter
        a.c:1:1: error: no
        ##[endgroup]
        ##[error]Process completed with exit code 1.
    """)
    assert outline(log) == [
        "step Run ./ci [failed]",
        "  section script",
        "  section Run the linter",
    ]
    assert causes(log)[0] == (5, "a.c:1:1: error: no")


def test_groups_nest_only_when_they_balance():
    log = fold("""
        ##[group]Run ./ci
        ##[endgroup]
        ##[endgroup]
        ##[group]outer
        ##[group]first
        ##[endgroup]
        between
        ##[group]second
        ##[endgroup]
        ##[endgroup]
        ##[group]never ended
        ##[group]last
        Cleaning up orphan processes
    """)
    assert outline(log, lines=True)[:-1] == [
        "step Run ./ci [passed] 3",
        "  section script 1-2",
        "  section outer 4,7,10",
        "    section first 5-6",
        "    section second 8-9",
        "  section never ended 11",
        "  section last 12",
    ]


def test_a_group_in_the_middle_of_a_session_leaves_it_alone():
    log = fold("""
        ##[group]Run pytest -sv
        ##[endgroup]
        ##[group]tests
        ============ test session starts ============
        collected 2 items

        t.py::test_a 
        ##[group]server log
        listening
        ##[endgroup]
        PASSED
        t.py::test_b PASSED
        ============ 2 passed in 0.10s ============
        ##[endgroup]
    """)
    assert statuses(log) == {"t.py::test_a": "passed", "t.py::test_b": "passed"}
    assert log.tree.name(log.tree.owner(8)) == "server log"
    assert log.tree.name(log.tree.owner(13)) == "tests"


def test_a_composite_action_holds_its_parts_and_may_tolerate_one():
    log = fold("""
        ##[group]Run ./.github/actions/set-up
        ##[endgroup]
        ##[start-action display=Warm the cache;id=a.warm]
        ##[group]Run warm
        warm
        shell: bash -e {0}
        ##[endgroup]
        ##[group]Run '/home/runner/k8s/index.js'
        shell: node {0}
        ##[endgroup]
        ##[error]Process completed with exit code 1.
        ##[end-action id=a.warm;outcome=failure;conclusion=success;duration_ms=1500]
        ##[start-action display=Log in;id=a.login]
        ##[end-action id=a.login;outcome=skipped;conclusion=skipped;duration_ms=0]
        Cleaning up orphan processes
    """)
    assert outline(log)[:-1] == [
        "step Run ./.github/actions/set-up [passed]",
        "  section script",
        "  section Warm the cache [passed]",
        "    section script",
        "    section script",
        "  section Log in [skipped]",
    ]
    assert log.tree.duration(log.tree.owner(2)) == 1.5
    assert log.outcome.verdict == "passed"


def test_a_failed_part_fails_its_step():
    log = fold("""
        ##[group]Run ./.github/actions/set-up
        ##[endgroup]
        ##[start-action display=Log in;id=a.login]
        ##[error]No credentials were found
        ##[end-action id=a.login;outcome=failure;conclusion=failure;duration_ms=9]
        Cleaning up orphan processes
    """)
    assert outline(log)[0] == "step Run ./.github/actions/set-up [failed]"
    assert causes(log) == [(4, "No credentials were found")]


def test_an_annotation_fails_an_action_but_not_a_script():
    end = "##[endgroup]\n##[error]Line is too long\nCleaning up orphan processes\n"
    assert fold("##[group]Run lint\nlint\nshell: bash {0}\n" + end).outcome.verdict == "passed"
    assert causes(fold("##[group]Run shop/lint@v1\nwith:\n" + end)) == [(4, "Line is too long")]


def test_a_time_out_comes_before_the_test_that_it_stopped():
    log = fold("""
        ##[group]Run pytest -v
        ##[endgroup]
        ============ test session starts ============
        t.py::test_a 
        ##[error]The action 'Test' has timed out after 5 minutes.
    """)
    assert counts(log) == {"crashed": 1}
    assert (log.outcome.failures[0].line, log.outcome.failures[0].kind) == (4, "timeout")


def test_an_excerpt_gets_a_step_for_its_first_lines():
    log = fold("""
        ##[group]Build
        fatal: not a git repository
        ##[endgroup]
        ##[error]Process completed with exit code 128.
        ##[group]Run ./report
        ##[endgroup]
    """)
    assert outline(log, lines=True)[:2] == [
        "step Step whose start is missing [failed] 4",
        "  section Build 1-3",
    ]
    assert causes(log)[0][0] == 2


def test_columns_name_the_jobs_and_steps():
    log = fold(
        gh(
            ("lint", "Set up job", "Waiting|Current runner version: '2'"),
            ("lint", "Style", "##[group]Run ruff|ruff|##[endgroup]|##[error]Process completed with exit code 1."),
            ("lint", "Stop containers", "Stopping|##[command]docker rm db"),
            ("docs", "Build", "Preparing|##[group]Run ./.github/actions/a|##[endgroup]|##[group]Run b|##[endgroup]"),
            ("docs", "Complete job", "Cleaning up orphan processes"),
        )
    )  # fmt: skip
    assert outline(log, lines=True) == [
        "job lint [failed]",
        "  step Set up job [passed] 1-2",
        "  step Style [failed] 6",
        "    section script 3-5",
        "  step Stop containers [passed] 7-8",
        "job docs [passed]",
        "  step Build [passed] 9",
        "    section script 10-11",
        "    section script 12-13",
        "  step Complete job [passed] 14",
    ]


def test_unknown_steps_are_told_apart_by_their_scripts():
    text = "Current runner version: '2'|##[group]Run make|##[endgroup]|Cleaning up orphan processes"
    log = fold(gh(("a", "UNKNOWN STEP", text), ("b", "UNKNOWN STEP", text)))
    names = [log.tree.name(step) for step in log.tree.of_kind(Kind.STEP).tolist()]
    assert names == ["Set up job", "Run make", "Complete job"] * 2
    assert [row for row in outline(log) if row.startswith("job")] == [
        "job a [passed]",
        "job b [passed]",
    ]


def test_another_systems_markers_are_only_text():
    log = fold("""
        ##[group]Run ./old-ci
        ##[endgroup]
        travis_fold:start:build
        Finished: FAILURE
        Cleaning up orphan processes
    """)
    assert outline(log, lines=True)[0] == "step Run ./old-ci [passed] 3-4"
    assert log.outcome.verdict == "passed"
