"""Every parser, in the order in which they see a line. Their names are interface: see `--json`."""

from logtui.parsers.ci.azure import Azure
from logtui.parsers.ci.buildkit import BuildKit
from logtui.parsers.ci.buildkite import Buildkite
from logtui.parsers.ci.github.columns import GitHubColumns
from logtui.parsers.ci.github.page import GitHubPage
from logtui.parsers.ci.github.steps import GitHub
from logtui.parsers.ci.gitlab import GitLab
from logtui.parsers.ci.groups import Groups
from logtui.parsers.ci.jenkins import Jenkins
from logtui.parsers.ci.jenkins_branches import JenkinsBranches
from logtui.parsers.ci.scripts import EchoedScripts
from logtui.parsers.ci.taskcluster import Taskcluster
from logtui.parsers.ci.travis import Travis
from logtui.parsers.engine.indented_runs import IndentedRuns
from logtui.parsers.engine.rules import Parser
from logtui.parsers.engine.setup import Setup
from logtui.parsers.engine.streams import streams_of
from logtui.parsers.errors.backtraces import Backtraces
from logtui.parsers.errors.builds import Builds
from logtui.parsers.errors.folds import Folds
from logtui.parsers.errors.repeats import Repeats
from logtui.parsers.errors.spotter import Spotter
from logtui.parsers.errors.tracebacks import Tracebacks
from logtui.parsers.jsonl import JsonLines
from logtui.parsers.ranks.attribution import Ranks
from logtui.parsers.ranks.backends import Backends
from logtui.parsers.ranks.launchers import Launchers
from logtui.parsers.ranks.topology import Topology
from logtui.parsers.runners.cpp.ctest import CTest
from logtui.parsers.runners.cpp.googletest import GoogleTest
from logtui.parsers.runners.dotnet import DotnetTest
from logtui.parsers.runners.gates import Gates
from logtui.parsers.runners.go.events import GoJson
from logtui.parsers.runners.go.ginkgo import Ginkgo
from logtui.parsers.runners.go.gotestsum import Gotestsum
from logtui.parsers.runners.go.plain import Go
from logtui.parsers.runners.java.gradle import GradleTests
from logtui.parsers.runners.java.surefire import Surefire
from logtui.parsers.runners.javascript.jest import Jest
from logtui.parsers.runners.javascript.playwright import Playwright
from logtui.parsers.runners.javascript.vitest import Vitest
from logtui.parsers.runners.phpunit import PHPUnit
from logtui.parsers.runners.python.deaths import Deaths
from logtui.parsers.runners.python.pytest.report import Pytest
from logtui.parsers.runners.python.pytest.sugar import PytestSugar
from logtui.parsers.runners.python.regrtest import Regrtest
from logtui.parsers.runners.python.run_test_files import RunTestFiles
from logtui.parsers.runners.python.run_test_retries import RunTestRetries
from logtui.parsers.runners.python.unittest_runner import Unittest
from logtui.parsers.runners.ruby.minitest import Minitest
from logtui.parsers.runners.ruby.rspec import RSpec
from logtui.parsers.runners.rust.cargo import Cargo
from logtui.parsers.runners.rust.nextest import Nextest
from logtui.parsers.runners.wrappers.easybuild import EasyBuild
from logtui.parsers.runners.wrappers.precommit import PreCommit
from logtui.parsers.runners.wrappers.rpm import RpmBuild
from logtui.parsers.runners.wrappers.tox import Tox

# A runner comes before those that it wraps.
_RUNNERS: tuple[type[Parser], ...] = (
    *(EasyBuild, RpmBuild, PreCommit),
    *(Regrtest, PytestSugar, Pytest, Unittest, Deaths, RunTestRetries),
    *(Tox, CTest, GoogleTest),
    *(Gotestsum, GoJson, Go, Ginkgo),
    *(Nextest, Cargo),
    *(Vitest, Playwright, Jest),
    *(Surefire, GradleTests, DotnetTest),
    *(RSpec, Minitest, PHPUnit),
    Gates,
)
_STREAMS = streams_of((RunTestFiles, *_RUNNERS))
PARSERS: tuple[type[Parser], ...] = (
    *(EchoedScripts, GitHubPage),  # they keep lines from all the others
    *(BuildKit, JenkinsBranches),  # they name streams, and keep the folds for them
    IndentedRuns,  # it takes the indent off a line before the others see it
    _STREAMS,  # it keeps a stream's lines from the runners below
    RunTestFiles,  # it prints GitHub groups of its own, so it must see them first
    *(Azure, GitHubColumns, GitHub, Groups, GitLab, Buildkite, Jenkins, Travis, Taskcluster),
    *_RUNNERS,
    # They finish in this order: traces get their speakers, speakers their ranks, then come folds.
    *(Ranks, Tracebacks, Backtraces, Launchers, Backends, Repeats, Folds, Topology),
    JsonLines,  # after those, since a stated rank overrides what they infer
    *(Spotter, Builds),
)
BUILT_IN = Setup(PARSERS, streamed=(_STREAMS, RunTestFiles, *_RUNNERS))
