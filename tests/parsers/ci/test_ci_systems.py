import pytest

from logtui.model.status import Kind
from tests.support import causes, counts, fold, outline, statuses

ERASE = "\r\x1b[0K"
STAMP = "2026-01-02T03:04:05.123456Z"

PYTEST = """\
============================= test session starts ==============================
collected 3 items

test_cart.py::test_empty PASSED                                          [ 33%]
test_cart.py::test_total FAILED                                          [ 66%]
test_cart.py::test_tax SKIPPED (no rates)                                [100%]

=================================== FAILURES ===================================
__________________________________ test_total __________________________________

    def test_total():
>       assert total([1, 1]) == 3
E       assert 2 == 3

test_cart.py:9: AssertionError
----------------------------- Captured stdout call -----------------------------
--- prices
+++ totals
=========================== short test summary info ============================
FAILED test_cart.py::test_total - assert 2 == 3
==================== 1 failed, 1 passed, 1 skipped in 0.03s ====================
"""


def each(prefix, text):
    return "".join(f"{prefix}{line}\n" for line in text.split("\n")[:-1])


def github(output):
    return f"##[group]Run pytest\npytest\n##[endgroup]\n{output}##[error]Process completed with exit code 1.\n"


def gitlab(output):
    return (
        f"section_start:100:step_script{ERASE}Executing the script\n{output}"
        f"section_end:109:step_script{ERASE}section_start:109:upload_artifacts_on_failure{ERASE}Uploading\n"
        f"ERROR: No files to upload\nsection_end:110:upload_artifacts_on_failure{ERASE}\n"
        "\x1b[31;1mERROR: Job failed: exit code 1\n"
    )


def jenkins(output):
    return (
        f"[Pipeline] stage\n[Pipeline] {{ (Test)\n[Pipeline] sh\n{output}[Pipeline] }}\n[Pipeline] // stage\n"
        "[Pipeline] End of Pipeline\nERROR: script returned exit code 1\nFinished: FAILURE\n"
    )


def travis(command, output, code):
    return (
        f"travis_time:start:0a{ERASE}$ {command}\r\n{output}"
        f'travis_time:end:0a:start=1,finish=2,duration=2500000000{ERASE}The command "{command}" exited with {code}.\r\n'
    )


WRAPPED = {
    "github": each(f"{STAMP} ", github(PYTEST)),
    "gh": each(f"test\tUNKNOWN STEP\t{STAMP} ", github(PYTEST)),
    "gitlab": gitlab(PYTEST),
    "gitlab with timestamps": each(f"{STAMP} 01O ", gitlab(PYTEST)),
    "buildkite": each(
        "\x1b_bk;t=1767323045123\x07",
        f"+++ :pytest: Test\n{PYTEST}^^^ +++\n🚨 Error: The command exited with status 1\n",
    ).replace("\n", "\r\r\n"),
    "azure": each(
        f"{STAMP} ",
        f"##[section]Starting: Test\n{PYTEST}##[error]Bash exited with code '1'.\n##[section]Finishing: Test\n",
    ),
    "jenkins": jenkins(PYTEST),
    "jenkins' page": jenkins(each("03:04:05  ", PYTEST)),
    "jenkins with timestamps": each(f"[{STAMP}] ", jenkins(PYTEST)),
    "travis": travis("pytest", PYTEST, 1) + "Done. Your build exited with 1.\n",
}


def steps(log):
    tree = log.tree
    found = tree.of_kind(Kind.STEP).tolist()
    return [(tree.name(step), tree.status(step).label, tree.duration(step)) for step in found]


@pytest.mark.parametrize("system", WRAPPED)
def test_pytest_reads_the_same_under_every_system(system):
    bare, wrapped = fold(PYTEST.encode()), fold(WRAPPED[system].encode())
    assert counts(wrapped) == counts(bare) == {"passed": 1, "failed": 1, "skipped": 1}
    assert statuses(wrapped) == statuses(bare)
    assert [message for _, message in causes(wrapped)[:-1]] == [causes(bare)[0][1]]
    assert [status for _, status, _ in steps(wrapped)].count("failed") == 1


def test_gitlab_blames_the_script_and_not_the_upload_after_it():
    inner = f"section_start:101:deps[collapsed=true]{ERASE}Install\nsh: yarn: not found\nsection_end:103:deps{ERASE}\n"
    log = fold(gitlab(inner).encode())
    assert steps(log) == [("Executing the script", "failed", 9), ("Uploading", "passed", 1)]
    assert outline(log, lines=True)[1] == "  section Install 2-4"
    assert causes(log) == [(3, "sh: yarn: not found"), (8, "Job failed: exit code 1")]


def test_gitlab_is_incomplete_until_its_verdict():
    trace = f"section_start:1:step_script{ERASE}\na.c:1:1: error: a probe\nsection_end:2:step_script{ERASE}\n"
    assert fold(trace.replace("error", "note").encode()).outcome.verdict == "incomplete"
    assert fold(f"{trace}Job succeeded\n".encode()).outcome.verdict == "passed"


def test_gitlab_takes_a_title_from_a_continued_record():
    log = fold(
        f"{STAMP} 00O section_start:1:prepare_executor\r\n{STAMP} 00O+\x1b[0KPreparing\n"
        f"{STAMP} 00O ERROR: Job failed (system failure): no image\n".encode()
    )
    assert steps(log) == [("Preparing", "failed", None)]
    assert log.outcome.failures[0].kind == "lost-runner"


def test_buildkite_groups_last_until_the_next_and_diffs_are_none():
    log = fold("""
        ~~~ Preparing working directory
        --- :hammer: Build
        --- a/cart.c
        +++ b/cart.c
        +++ Check
        ~~~ Running global pre-exit hook
    """)
    assert outline(log, lines=True) == [
        "step Preparing working directory 1",
        "step Build 2-4",
        "step Check 5",
        "step Running global pre-exit hook 6",
    ]
    assert log.outcome.verdict == "passed"


def test_azure_wraps_its_steps_in_a_job():
    text = """
        ##[section]Starting: Linux
        ##[section]Starting: Build
        ##[group]Run make
        ##[endgroup]
        ##[section]Finishing: Build
        ##[section]Async Command Start: Upload
        ##[section]Starting: Sign
        ##[error]The certificate has expired
        ##[section]Finishing: Sign
        ##[section]Finishing: Linux
    """
    log = fold(text)
    assert outline(log, lines=True) == [
        "job Linux [failed] 1,6,10",
        "  step Build [passed] 2,5",
        "    section Run make 3-4",
        "  step Sign [failed] 7-9",
    ]
    assert causes(log) == [(8, "The certificate has expired")]
    assert fold(text.replace("##[error]", "##[warning]")).outcome.verdict == "passed"


def test_jenkins_blames_the_last_stage_that_did_real_work():
    def stage(name, body):
        return (
            f"[Pipeline] stage\n[Pipeline] {{ ({name})\n{body}[Pipeline] }}\n[Pipeline] // stage\n"
        )

    branches = "[Pipeline] parallel\n[Pipeline] { (Branch: a)\n" + stage(
        "a", "23:59:58  go\n00:00:03  sh: cc: not found\n"
    )
    log = fold(
        stage("Fetch", "error: one mirror is down\n")
        + stage("Build", branches + "[Pipeline] }\n[Pipeline] // parallel\n")
        + stage("Ship", 'Stage "Ship" skipped due to earlier failure(s)\n')
        + stage("Declarative: Post Actions", "")
        + "[Pipeline] End of Pipeline\nERROR: script returned exit code 127\nFinished: FAILURE\n"
    )
    assert steps(log) == [
        ("Fetch", "passed", None),
        ("Build", "failed", 5),
        ("Ship", "skipped", None),
        ("Declarative: Post Actions", "passed", None),
    ]
    assert [message for _, message in causes(log)] == [
        "sh: cc: not found",
        "script returned exit code 127",
    ]


@pytest.mark.parametrize(
    ("end", "verdict"),
    [("", "incomplete"), ("Finished: SUCCESS\n", "passed"), ("Finished: UNSTABLE\n", "failed")],
)
def test_a_freestyle_jobs_verdict(end, verdict):
    log = fold(f"Started by timer\n[shop] $ /bin/sh -xe /tmp/jenkins123.sh\n+ make\n{end}")
    assert log.outcome.verdict == verdict
    assert steps(log)[0][0] == "Execute shell"


def test_travis_runs_on_after_a_failed_command():
    install = (
        f"travis_fold:start:install{ERASE}travis_time:start:01{ERASE}$ npm ci\nerror: slow mirror\n"
    )
    install += f"travis_time:end:01:start=1,finish=2,duration=1000000000{ERASE}travis_fold:end:install{ERASE}"
    log = fold(
        (
            install
            + travis("lint", "error: a tab\n", 1)
            + travis("build", "fine\n", 0)
            + travis("check", "error: no tab\n", 2)
            + "Done. Your build exited with 1.\n"
        ).encode()
    )
    assert steps(log) == [
        ("npm ci", "passed", 1),
        ("lint", "failed", 2.5),
        ("build", "passed", 2.5),
        ("check", "failed", 2.5),
    ]
    assert [line for line, _ in causes(log)] == [4, 10, 5, 11]


def test_a_travis_log_that_stops_has_failed_only_after_an_error():
    start = f"travis_time:start:01{ERASE}$ source install.sh\n"
    assert fold(f"{start}Solving\n".encode()).outcome.verdict == "incomplete"
    assert causes(fold(f"{start}fatal: no such branch\n".encode())) == [
        (2, "fatal: no such branch")
    ]
    stalled = fold(f"{start}No output has been received in the last 10m0s\n".encode())
    assert stalled.outcome.failures[0].kind == "timeout"


def test_travis_without_its_markers_and_with_a_command_of_many_lines():
    log = fold("""
        $ make
        The command "make" exited with 0.
        cart.js
        The command "if true; then
          ./check || fail
        fi" exited with 1.
    """)
    assert outline(log, lines=True) == ["step make [passed] 1-2", "step command [failed] 3-6"]
    assert causes(log) == [(3, "cart.js"), (4, "The command exited with 1.")]


def test_gitlab_blames_the_upload_that_follows_a_script_that_passed():
    log = fold(
        f"section_start:1:step_script{ERASE}Script\nerror: a probe\nsection_end:2:step_script{ERASE}"
        f"section_start:2:upload_artifacts_on_success{ERASE}Upload\nFATAL: too large\n"
        f"section_end:3:upload_artifacts_on_success{ERASE}\nERROR: Job failed: exit code 1\n".encode()
    )
    assert steps(log) == [("Script", "passed", 1), ("Upload", "failed", 1)]
    assert causes(log)[0] == (4, "FATAL: too large")


@pytest.mark.parametrize(("again", "verdict"), [("", "passed"), ("##[error]No luck", "failed")])
def test_only_the_last_attempt_of_an_azure_task_decides(again, verdict):
    log = fold(f"""
        ##[section]Starting: Linux
        ##[section]Starting: Fetch
        ##[error]Bash exited with code '7'.
        ##[warning]RetryHelper encountered task failure, will retry (attempt #: 1 out of 2) after 1000 ms
        {again}
        ##[section]Finishing: Fetch
        ##[section]Finishing: Linux
    """)
    assert log.outcome.verdict == verdict


def test_a_cancelled_buildkite_job():
    log = fold("""
        ~~~ Running commands
        # Received cancellation signal, interrupting
        🚨 Error: The command was interrupted by a signal: signal: terminated
    """)
    assert [failure.kind for failure in log.outcome.failures] == ["cancelled", "exit-code"]


def test_a_buildkite_script_may_clean_up_in_a_group_of_its_own():
    log = fold("""
        ~~~ Running commands
        +++ Package
        fatal: the tag v2 is gone
        --- Stop the containers
        stopped
        🚨 Error: The command exited with status 128
    """)
    assert causes(log)[0] == (3, "fatal: the tag v2 is gone")


def test_an_error_in_a_pipelines_groovy_is_its_cause():
    groovy = "groovy.lang.MissingPropertyException: No such property: tag"
    text = jenkins("error: a probe\n").replace("ERROR: script returned exit code 1", groovy)
    log = fold(text.encode())
    assert causes(log)[0][1] == groovy
    assert steps(log) == [("Test", "failed", None)]


def test_green_endings_excuse_what_came_before():
    noise = "a.c:1:1: error: a probe\n"
    stage = jenkins(noise).partition("ERROR: script")[0] + "Finished: SUCCESS\n"
    for text in stage, travis("make", noise, 0) + "\r\nDone. Your build exited with 0.\r\n":
        log = fold(text.encode())
        assert (log.outcome.verdict, causes(log)) == ("passed", [])


def test_an_exit_code_with_a_known_meaning_is_explained():
    log = fold(github("linking\n").replace("code 1.", "code 137.").encode())
    assert "SIGKILL" in log.outcome.failures[-1].evidence


def test_a_marked_message_that_speaks_of_an_exit_code_does_not_fail_its_step():
    log = fold("""
        ##[group]Run ./check
        ./check
        shell: /usr/bin/bash -e {0}
        ##[endgroup]
        ##[error]AssertionError: wanted exit code 2
        Cleaning up orphan processes
    """)
    assert log.outcome.verdict == "passed"
