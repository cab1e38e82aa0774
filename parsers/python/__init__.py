"""Python's test runners, and the scripts that drive them."""

from logtui.parsers.rules import Parser

ORCHESTRATORS: tuple[type[Parser], ...] = ()
PARSERS: tuple[type[Parser], ...] = ()
