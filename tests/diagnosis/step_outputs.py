"""The cause among tolerated errors, quoted text and cancels. The logs are written in the formats."""

from tests.jobs import raised

MYPY = "a.py:4: error: Missing return statement  [return]\nFound 1 error in 1 file\n"
DENIED = "fatal: access denied\n"
EXIT = "##[error]Process completed with exit code 1.\n"
CANCEL = "##[error]The operation was canceled.\n"
TIMED_OUT = "##[error]The action 'Test' has timed out after 30 minutes.\n"
RED = (
    "==== test session starts ====\nt.py::test_total FAILED\n==== FAILURES ====\n"
    "____ test_total ____\nE   assert 2 == 3\n==== 1 failed in 0.10s ====\n"
)
GREEN = "==== test session starts ====\nt.py::test_a PASSED\n==== 1 passed in 0.10s ====\n"


def work(lines):
    return "packing a crate\n" * lines


def step(command, output=""):
    return f"##[group]Run {command}\n{command}\nshell: bash {{0}}\n##[endgroup]\n{output}"


# A failed step's output, and what the first failure's message must hold.
WITHIN_A_STEP = [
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
    # A tolerated error does not begin the run of another tool.
    ("Error response from daemon: No such container: old\n" + work(10) + "E: Unable to locate pears\n", "pears"),
    ("E: Unable to locate plums\n" + work(10) + "E: Unable to locate pears\n", "plums"),
    ("\x1b[31mcannot open a\x1b[0m\n" + work(40) + "cannot open b\n" + work(40), "open a"),
    ("packing\nsrc/cart.js\nmake: *** [check] Error 1\n", "src/cart.js"),
    ("| Errors |\n+--------+\n| update_not_possible |\n+--------+\nThe updater encountered an error\n", "update_not_possible"),
    ("[ERROR] Java heap space -> [Help 1]\n[ERROR] \n[ERROR] [Help 1] http://example.org/OutOfMemoryError\n", "heap space"),
    *(
        (f"{early}\n{work(60)}{last}\n", last)
        for early in ("fatal: No names found, cannot describe anything.", "✖ upload")
        for last in ("HTTP 403: this token is read-only", "the tag v2 already exists", "No pears found")
    ),
]  # fmt: skip

# A job's steps, and likewise.
ACROSS_STEPS = [
    ([step("mypy .", MYPY + EXIT), step("npm run build"), step("./ship", DENIED + EXIT)], "denied"),
    ([step("mypy .", MYPY + EXIT), step("./print-summary"), step("./ship", DENIED + EXIT)], "Missing return"),
    ([step("mypy .", MYPY + EXIT), step("npm run build"), step("exit 1", EXIT)], "Missing return"),
    ([step("make", DENIED + EXIT), step("./collect", work(3) + CANCEL)], "denied"),
    ([step("make"), step("./collect", work(3) + CANCEL)], "canceled"),
    ([step("pack", "cart.js\n" + EXIT), step("./upload", "No files were found\n" + EXIT)], "cart.js"),
    ([step("spell", "error: teh\n" + EXIT), step("pytest", GREEN), step("pack", "cannot pack\n" + EXIT)], "cannot pack"),
    ([step("fetch", "cannot fetch\n" + EXIT), step("pack", "error: nothing to pack\n" + EXIT)], "cannot fetch"),
    ([step("pytest || touch red", RED), step("exit 1", EXIT)], "assert 2 == 3"),
    ([step("pytest || true", RED), step("deploy", DENIED + EXIT)], "denied"),
    ([step("./test", "error: old\n##[error]The runner has received a shutdown signal.\n")], "shutdown"),
    ([step("lint", "error: a tab\n" + EXIT), step("check", "error: no tab\n" + EXIT)], "a tab"),
    # An error, then silence, then the time limit.
    ([step("./test", work(9) + "error: pthread_create: Resource temporarily unavailable\n" + TIMED_OUT)], "pthread"),
    ([step("./test", work(9) + "fatal: cannot reach the pantry\n" + CANCEL)], "pantry"),
    ([step("./test", "error: cannot read the cache\n" + work(40) + TIMED_OUT)], "timed out"),
    ([step("./test", "error: cannot read the cache\n" + work(40) + CANCEL)], "canceled"),
]  # fmt: skip
