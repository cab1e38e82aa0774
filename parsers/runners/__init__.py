"""Test runners other than Python's."""

from logtui.parsers.rules import Parser
from logtui.parsers.runners.cargo import Cargo
from logtui.parsers.runners.ctest import CTest
from logtui.parsers.runners.go import Go
from logtui.parsers.runners.go_json import GoJson
from logtui.parsers.runners.googletest import GoogleTest
from logtui.parsers.runners.jest import Jest
from logtui.parsers.runners.nextest import Nextest
from logtui.parsers.runners.surefire import Surefire
from logtui.parsers.runners.tox import Tox

# A runner comes before those that it wraps.
PARSERS: tuple[type[Parser], ...] = (
    *(Tox, CTest, GoogleTest),
    *(GoJson, Go),
    *(Nextest, Cargo),
    *(Jest, Surefire),
)
