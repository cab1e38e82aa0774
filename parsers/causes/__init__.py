"""From candidate failures to a verdict and a ranked list of causes: see docs/causes.md."""

from logtui.parsers.causes.builds import Builds
from logtui.parsers.rules import Parser

PARSERS: tuple[type[Parser], ...] = (Builds,)
