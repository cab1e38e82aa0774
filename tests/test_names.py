"""Names that are interface stay, and no name means two things."""

import re
from collections import Counter

from logtui.parsers.registry import FORMATS
from tests.support import PROJECT

# `broken_parsers` in the JSON may hold any of these.
RELEASED_PARSERS = {
    *("EchoedScripts", "RunTestFiles", "Azure", "GitHub", "Groups", "GitLab", "Buildkite"),
    *("Jenkins", "Travis", "EasyBuild", "Pytest", "Unittest", "Deaths", "RunTestRetries", "Tox"),
    *("CTest", "GoogleTest", "GoJson", "Go", "Nextest", "Cargo", "Jest", "Surefire", "Ranks"),
    *("Tracebacks", "Backtraces", "Launchers", "Backends", "Repeats", "Folds", "JsonLines"),
    *("Spotter", "Builds"),
}


def test_parsers_keep_their_released_names():
    assert RELEASED_PARSERS - {each.parser.__name__ for each in FORMATS} == set()


def test_no_two_classes_share_a_name():
    folders = ("logtui", "parsers", "tui", "benchmarks", "scripts")
    paths = {path.resolve() for folder in folders for path in (PROJECT / folder).rglob("*.py")}
    sources = (path.read_text(encoding="utf-8") for path in paths)
    names = Counter(name for code in sources for name in re.findall(r"(?m)^class (\w+)", code))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
