"""Shell completion, which shtab makes from the argument parser."""

from argparse import ArgumentParser

import shtab

from logtui.model.speakers import BACKENDS
from logtui.query.wording import STATUS_ORDER

_FILES = ("logs", "against", "config")
# These take lists too, so the parser itself cannot have them as choices.
_WORDS = {"status": [status.label for status in STATUS_ORDER], "backend": list(BACKENDS)}


def script(parser: ArgumentParser, shell: str) -> str:
    """The parser is of no use for parsing afterwards."""
    for action in parser._actions:
        if action.dest in _FILES:
            vars(action)["complete"] = shtab.FILE
        action.choices = _WORDS.get(action.dest, action.choices)
    return shtab.complete(parser, shell) + "\n"
