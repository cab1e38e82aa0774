"""Test runners and orchestrators other than Python's."""

from logtui.parsers.rules import Parser

PARSERS: tuple[type[Parser], ...] = ()
