"""Python's test runners, and the scripts that drive them."""

from logtui.parsers.python.deaths import Deaths
from logtui.parsers.python.easybuild import EasyBuild
from logtui.parsers.python.pytest_report import Pytest
from logtui.parsers.python.run_test_files import RunTestFiles
from logtui.parsers.python.run_test_retries import RunTestRetries
from logtui.parsers.python.unittest_runner import Unittest
from logtui.parsers.rules import Parser

ORCHESTRATORS: tuple[type[Parser], ...] = (RunTestFiles,)
PARSERS: tuple[type[Parser], ...] = (EasyBuild, Pytest, Unittest, Deaths, RunTestRetries)
