"""Every format with its signs, in the order in which their parsers see a line.

A parser is imported when one of its signs is first seen. Its name is interface: see `--json`.
"""

from logtui.parsers.engine import streams
from logtui.parsers.engine.rules import Rule
from logtui.parsers.engine.setup import Format, Setup
from logtui.parsers.text.layers import SPELT_ESCAPES
from logtui.parsers.text.patterns import lazy


def _ci(source: str, *signs: str) -> Format:
    return Format(f"ci.{source}", signs)


def _runner(source: str, *signs: str) -> Format:
    return Format(f"runners.{source}", signs, streamed=True)


def _each(starts: tuple[str, ...], *ends: str) -> list[str]:
    return [start + end for start in starts for end in ends]


_DIGITS, _ESCAPES = tuple("0123456789"), ("\x1b", *SPELT_ESCAPES)
_MARKERS = ("##[", "##***")
_GITHUB = ("Current runner version: ", "Requested labels: ", "Post job cleanup.", "up orphan")
# fmt: off
_GITHUB_PAGE = (*_GITHUB, "Process completed with exit code ", "Run actions/", "bash -e {0}",
                "pipefail {0}", ". '{0}'")
_RUN_TEST = (" ... [20", "LOG FILE of ", " was successful, full logs ", " failed!",
             "Test results will be stored in ", " items in this shard", "Command took >",
             "Retrying single test...", "Got exit code ", ", retrying (retries left=",
             "FAILED CONSISTENTLY: ", "The following tests failed ", " - failed. This test class",
             "PYTORCH_PRINT_REPRO_")
_RUN_TEST_FILES = _runner("python.run_test_files:RunTestFiles", *_RUN_TEST)

# A runner comes before those that it wraps.
_RUNNERS = (
    _runner("wrappers.easybuild:EasyBuild", "== building and installing ",
            "== processing EasyBuild ", "This is EasyBuild ", " easyblock.py:", "ERROR EasyBuild ",
            ": Installation ended ", " test errors (out of ", " test error (out of "),
    _runner("wrappers.rpm:RpmBuild", "Executing(%"),
    _runner("wrappers.precommit:PreCommit",
            *_each(("...",), "Passed", "Failed", "Skipped", "(no files to", "\x1b[4", "^[[4")),
    _runner("python.regrtest:Regrtest", " load avg: ", " tests in parallel ",
            " tests sequentially"),
    _runner("python.pytest.sugar:PytestSugar", "Test session starts ("),
    _runner("python.pytest.report:Pytest", "test session starts", "short test summary info",
            "= FAILURES =", "= ERRORS =", "= RERUNS =", "bringing up nodes", ".py::", "%]\n",
            *_each(_DIGITS, " passed", " failed", " error", " skipped", " xfailed", " xpassed",
                   " deselected"),
            "Test session starts (", "_pytest.outcomes.Exit: "),
    _runner("python.unittest_runner:Unittest", ") ... ", " ... ok", "=" * 70, "Ran 1 test in ",
            " tests in "),
    _runner("python.deaths:Deaths", "Fatal Python error: ", "Windows fatal exception: ",
            "+ Timeout +"),
    _runner("python.run_test_retries:RunTestRetries", *_RUN_TEST),
    _runner("wrappers.tox:Tox", "commands[0]", "install_deps", ".tox/", ".tox\\", " ✔ in ",
            " ✖ in "),
    _runner("cpp.ctest:CTest", "Test project ", "Start testing: ", " Test #", " Test  #",
            " Test   #"),
    _runner("cpp.googletest:GoogleTest", "[==========]", "[ RUN ", "[  FAILED  ]", "[ FAILED ]"),
    _runner("go.gotestsum:Gotestsum", *_each(("PASS", "FAIL", "SKIP"), " ", *_ESCAPES),
            "=== Failed", "=== Skipped", "=== Errors", "DONE "),
    _runner("go.events:GoJson", '"Action":'),
    _runner("go.plain:Go", "=== RUN ", "--- FAIL: ", "--- PASS: ", "panic: test timed out",
            "ok  \t", "ok \t", "FAIL\t", "[no test files]", "[build failed]", "[setup failed]"),
    _runner("go.ginkgo:Ginkgo", "Running Suite: ", " Specs in ", "• [FAILED]", "• Failure"),
    _runner("rust.nextest:Nextest", "Nextest run", "tests across ", "test across ", "PASS [ ",
            "FAIL [ ", "PASS\x1b[0m [ "),
    _runner("rust.cargo:Cargo", *_each(("running ",), *_DIGITS), "test result: ", " ... FAILED"),
    _runner("javascript.vitest:Vitest", *_each(("RUN ",), " v", *_ESCAPES), "Test Files ",
            " Failed Tests ", " Failed Suites "),
    _runner("javascript.playwright:Playwright", " tests using ", " test using ", "] › "),
    _runner("javascript.jest:Jest", "PASS ", "FAIL ", "Test Suites: ", "LOGGING RETRY ERRORS"),
    _runner("java.surefire:Surefire", "T E S T S", "Tests run: "),
    _runner("java.gradle:GradleTests", "> Task :", ":test\n", ":test FAILED", ":testClasses",
            " tests completed, "),
    _runner("dotnet:DotnetTest", "Test run for ", "Starting test execution", "Running tests from ",
            "!  - Failed: ", "Test run summary: ", "Test summary: total: "),
    _runner("ruby.rspec:RSpec", "Failures:\n", "(Failures listed here", " (files took ",
            "error occurred while load"),
    _runner("ruby.minitest:Minitest", "Run options: ", " with run options ", " assertions, "),
    _runner("phpunit:PHPUnit", "PHPUnit ", ", Assertions: "),
    _runner("gates:Gates", "Coverage failure: ", "ERROR: Coverage for ", "ERROR: Uncovered ",
            " is below the expected minimum ", "overage has dropped by ",
            " coverage is below the specified ", "Coverage is below the failure ",
            "Detected Programmatic Focus - setting exit status"),
)
_SYSTEMS = (
    _ci("azure:Azure", "##[section]Starting: ", "##[section]Finishing: "),
    _ci("github.columns:GitHubColumns", *_MARKERS, *_GITHUB),
    _ci("github.steps:GitHub", *_MARKERS, *_GITHUB_PAGE),
    _ci("groups:Groups", *_MARKERS),
    _ci("gitlab:GitLab", "section_start:", "section_end:", "Running with gitlab-",
        "ERROR: Job failed"),
    _ci("buildkite:Buildkite", "_bk;t=", "~~~ Running ", "~~~ Preparing ",
        "Error: The command exited with status"),
    _ci("jenkins:Jenkins", "[Pipeline] ", "Started by ", "marked build as failure",
        *_each(("Finished: ",), "SUCCESS", "FAILURE", "UNSTABLE", "ABORTED")),
    _ci("travis:Travis", "travis_fold:", "travis_time:", "Done. Your build exited with ",
        'The command "'),
    _ci("taskcluster:Taskcluster", "[taskcluster ", "[taskcluster:error]"),
)
# fmt: on

_SIGNS = tuple(dict.fromkeys(sign for each in (_RUN_TEST_FILES, *_RUNNERS) for sign in each.signs))
_ANY_SIGN = Rule(_SIGNS, lazy(""), False, False, streams.Streams.sign_seen)
# It wakes on any runner's sign. Workers find it here, by this name.
Streams = type("Streams", (streams.Streams,), {"runners_signs": _SIGNS, "rules": (_ANY_SIGN,)})

FORMATS = (
    # These keep lines from all the others.
    _ci("scripts:EchoedScripts", *_MARKERS),
    _ci("github.page:GitHubPage", *_GITHUB_PAGE),
    # These name streams, and keep the folds for them.
    _ci("buildkit:BuildKit", "[internal] load ", "#0 building with ", "] RUN "),
    _ci("jenkins_branches:JenkinsBranches", "(Branch: "),
    Format("engine.indented_runs:IndentedRuns"),  # it takes the indent off before others see a line
    Format(Streams, streamed=True),  # it keeps a stream's lines from the runners below
    _RUN_TEST_FILES,  # it prints GitHub groups of its own, so it must see them first
    *_SYSTEMS,
    *_RUNNERS,
    # They finish in this order: traces get their speakers, speakers their ranks, then come folds.
    Format("ranks.attribution:Ranks"),
    Format("errors.tracebacks:Tracebacks"),
    Format("errors.backtraces:Backtraces"),
    Format("ranks.launchers:Launchers"),
    Format("ranks.backends:Backends"),
    Format("errors.repeats:Repeats"),
    Format("errors.folds:Folds"),
    Format("ranks.topology:Topology"),
    Format("jsonl:JsonLines", ('{"',)),  # later, since a stated rank overrides what they infer
    Format("errors.spotter:Spotter"),
    Format("errors.builds:Builds"),
)
BUILT_IN = Setup(FORMATS)
