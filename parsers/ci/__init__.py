"""CI systems: their jobs, steps and sections, and their own verdicts."""

from logtui.parsers.ci.azure import Azure
from logtui.parsers.ci.buildkite import Buildkite
from logtui.parsers.ci.github import GitHub
from logtui.parsers.ci.gitlab import GitLab
from logtui.parsers.ci.groups import Groups
from logtui.parsers.ci.jenkins import Jenkins
from logtui.parsers.ci.scripts import EchoedScripts
from logtui.parsers.ci.travis import Travis
from logtui.parsers.rules import Parser

# These keep lines from all other parsers, so they come first.
GUARDS: tuple[type[Parser], ...] = (EchoedScripts,)
PARSERS: tuple[type[Parser], ...] = (Azure, GitHub, Groups, GitLab, Buildkite, Jenkins, Travis)
