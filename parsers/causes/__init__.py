"""From candidate failures to a verdict and a ranked list of causes."""

from logtui.parsers.rules import Parser

PARSERS: tuple[type[Parser], ...] = ()
