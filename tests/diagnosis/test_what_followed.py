"""The cause among tolerated errors, quoted text and cancels. The logs are written in the formats."""

import pytest

from tests.jobs import raised
from tests.parsers.ci.test_github_results import EXIT, job, script
from tests.support import fold

MYPY = "a.py:4: error: Missing return statement  [return]\nFound 1 error in 1 file\n"
DENIED = "fatal: access denied\n"
CANCEL = "##[error]The operation was canceled.\n"


def work(lines):
    return "packing a crate\n" * lines


def first(log):
    return fold(log.encode()).outcome.failures[0].message


def test_a_step_that_real_work_followed_was_tolerated():
    lint, deploy = script("mypy .", MYPY + EXIT), script("./ship", DENIED + EXIT)
    assert first(job(lint, script("npm run build"), deploy)) == DENIED.strip()
    assert "Missing return" in first(job(lint, script("./print-summary"), deploy))


def test_unless_the_last_step_only_fails_the_job_over_it():
    steps = script("mypy .", MYPY + EXIT), script("npm run build"), script("exit 1", EXIT)
    assert "Missing return" in first(job(*steps))


def test_a_cancel_follows_a_failure_beside_it():
    failed, cancelled = script("make", DENIED + EXIT), script("./collect", work(3) + CANCEL)
    assert first(job(failed, cancelled)) == first(job(cancelled) + job(failed)) == DENIED.strip()
    assert first(job(script("make"), cancelled)) == "The operation was canceled."


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        (raised("OSError: busy", function="fetch") + work(40) + DENIED, "denied"),
        (raised("OSError: busy", function="fetch") + work(40) + "error: run failed\n", "busy"),
        (raised("OSError: busy") + work(40) + DENIED, "busy"),
        (MYPY + work(150) + DENIED, "denied"),
        (MYPY + "make: *** [a] Error 1\n" + work(150) + DENIED, "Missing return"),
        ("cp: cannot stat 'a': No such file\n##[error]🚨 Action failed\n", "cannot stat"),
        # Quoted text.
        ("--- a.py\t2026\n+++ a.py\t2026\n@@ -1,2 +1,2 @@\n error: no pears\n-x=1\n+x = 1\n", "a.py"),
        ("@@ -1 +1 @@\n-a\n+b\n error: the tree is dirty\n", "dirty"),
        ("Diff in /w/a.rs:1:\n-panic!(\"error: cannot go on\");\n+x\n", "Diff in"),
        ("pick: no crop given\nUsage: pick\n  --force  error: not found is fine\n", "no crop"),
        (
            "npm error The lock file is stale\nnpm error Options:\n"
            + "npm error   --flag  cannot fail\n" * 50
            + "npm error aliases: ci\n",
            "stale",
        ),
        ("│ pear │ error: not found │ 3 │\npick: cannot open the crate\n", "crate"),
        ("CMake Warning:\n  Could not find Doxygen\n\npress: the crate is empty\n", "empty"),
        # What only passes a failure on.
        ("gen: the table has 3 columns\nmake: *** [a] Error 2\nmake: *** Waiting for unfinished jobs\n"
         + work(150) + "cannot use ccache\n", "3 columns"),
        ("sh: 1: tsup: not found\n ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL  a@1 build: `tsup`\n", "not found"),
        ("Error: ENOENT: no such file, open 'a'\n❌ Some checks failed!\n", "ENOENT"),
        ("ERROR: Ignored some versions\nERROR: Could not find a version of pear\n", "of pear"),
        ("Error occurred drawing the page\nError: the key is required\n", "key is required"),
        ("psql: error: connection to port 5432 failed: Connection refused\n", "refused"),
        # Forms of their own.
        ("Copy-Item: D:\\a.ps1:2\nLine |\n   2 |  Copy-Item a b\n     |  ~~~~~~~~~\n"
         "     | Cannot find path 'a'.\n", "Cannot find path"),
        ('./a.go:5:2: "os" imported and not used\n./a.go:9:2: undefined: pear\n', "imported"),
        ("[warn] a.js\n[warn] Code style issues found in the above file.\n", "style issues"),
        ("These paths are left out:\nd.json\nhint: Use -f to add them.\n", "left out"),
    ],
)  # fmt: skip
def test_the_reason_within_one_step(output, reason):
    assert reason in first(job(script("./ci", output + EXIT)))


@pytest.mark.parametrize("early", ["fatal: No names found, cannot describe anything.", "✖ upload"])
@pytest.mark.parametrize(
    "last", ["HTTP 403: this token is read-only", "the tag v2 already exists", "No pears found"]
)
def test_the_last_words_beat_a_line_that_ordinary_output_follows(early, last):
    output = f"{early}\n" + "packing a crate\n" * 60 + f"{last}\n"
    assert first(job(script("./release", output + EXIT))) == last


def test_a_tolerated_error_does_not_begin_the_run_of_another_tool():
    early, last = "Error response from daemon: No such container: old", "E: Unable to locate pears"
    between = "packing a crate\n" * 10
    assert first(job(script("./deploy", f"{early}\n{between}{last}\n{EXIT}"))) == last
    earlier = last.replace("pears", "plums")
    assert first(job(script("./deploy", f"{earlier}\n{between}{last}\n{EXIT}"))) == earlier
