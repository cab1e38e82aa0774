"""No pattern that runs on a log's text may take more than linear time."""

import importlib
import pkgutil
import re
from pathlib import Path

import pytest

import logtui.diagnosis
import logtui.parsers
import logtui.query
from logtui.parsers.registry import FORMATS
from logtui.parsers.text.patterns import _Lazy
from tests.backtracking import worst_pump

# These never see more than a few hundred characters, or see the user's own patterns.
SHORT_INPUT = (
    "parsers.errors.blocks.wordings.",
    "parsers.custom._TOKEN",
    "query.filtering.pattern._TOKEN",
)


def patterns():
    """By name, each one's source and whether it is tried anywhere in a text."""
    for parser in (each.parser for each in FORMATS):
        for number, rule in enumerate(parser.rules):
            yield f"{parser.__name__}.rules[{number}]", rule.pattern._source, rule.anywhere
    for package in (logtui.parsers, logtui.diagnosis, logtui.query):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            module = importlib.import_module(found.name)
            code = Path(module.__file__).read_text(encoding="utf-8")
            for name, value in vars(module).items():
                if isinstance(value, _Lazy):
                    searched = re.search(rf"\b{name}\.(?:search|sub|find|split)", code)
                    yield f"{found.name.removeprefix('logtui.')}.{name}", value._source, searched


@pytest.mark.parametrize(
    ("source", "anywhere"),
    [(r"(.*?)\s*+$", False), (r"(?:a+)+b", False), (r"x.*\d++y", False), (r" *+shard", True)],
)
def test_known_bad_patterns_are_caught(source, anywhere):
    assert worst_pump(source, anywhere)


def test_no_pattern_backtracks_badly():
    checked = [entry for entry in patterns() if not entry[0].startswith(SHORT_INPUT)]
    assert len(checked) > 300
    pumps = {name: worst_pump(source, anywhere) for name, source, anywhere in checked}
    assert {name: text for name, text in pumps.items() if text} == {}
