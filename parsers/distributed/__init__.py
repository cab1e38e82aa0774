"""Ranks, backends, tracebacks and the failures of distributed jobs."""

from logtui.parsers.rules import Parser

PARSERS: tuple[type[Parser], ...] = ()
