"""Which failure is the cause, which only follow from it, and which ranks are at fault."""

from logtui.parsers.blame.spotter import Spotter
from logtui.parsers.rules import Parser

PARSERS: tuple[type[Parser], ...] = (Spotter,)
