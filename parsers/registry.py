"""Every parser, in the order in which they see a line."""

from logtui.parsers import blame, causes, ci, distributed, python, runners
from logtui.parsers.jsonl import JsonLines
from logtui.parsers.rules import Parser

PARSERS: tuple[type[Parser], ...] = (
    *ci.GUARDS,
    # PyTorch's run_test.py prints GitHub groups of its own, so it must see them first.
    *python.ORCHESTRATORS,
    *ci.PARSERS,
    *python.PARSERS,
    *runners.PARSERS,
    *distributed.PARSERS,
    JsonLines,  # after those, since a stated rank overrides what they infer
    *blame.PARSERS,
    *causes.PARSERS,
)
