"""Python's test runners, and the scripts that drive them."""

from logtui.parsers.python.pytest_report import Pytest
from logtui.parsers.python.run_test_retries import RunTest
from logtui.parsers.python.unittest_runner import Unittest
from logtui.parsers.rules import Parser

ORCHESTRATORS: tuple[type[Parser], ...] = (RunTest,)
PARSERS: tuple[type[Parser], ...] = (Pytest, Unittest)
