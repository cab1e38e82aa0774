"""CI systems: their jobs, steps and sections, and their own verdicts."""

from logtui.parsers.ci.github import GitHub
from logtui.parsers.rules import Parser

PARSERS: tuple[type[Parser], ...] = (GitHub,)
