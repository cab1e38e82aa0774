"""The examples in the pages on formats are taken from the pages and run."""

import re
from collections import defaultdict

import pytest

from logtui.config import ConfigError, load_setup
from logtui.parsers.engine.setup import Format
from logtui.parsers.text.envelope import clean
from tests.support import PROJECT, STRICT, causes, fold, outline


def examples(page):
    found = defaultdict(list)
    text = (PROJECT / "docs" / page).read_text(encoding="utf-8")
    for language, body in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text):
        found[language].append(body)
    return found


def test_the_configuration_page(tmp_path, monkeypatch):
    page = examples("configuration.md")
    good, mistaken = page["toml"]
    monkeypatch.chdir(tmp_path)

    (tmp_path / ".logtui.toml").write_text(good)
    log = fold(page["log"][0], load_setup(None)._replace(safety_net=False))
    assert outline(log) == ["section load", "section solve"]
    assert log.tree.speakers.ranks() == [0, 5]
    assert [(f.line + 1, f.kind, f.role, f.ranks) for f in log.outcome.failures] == [
        (5, "bad-mesh", "cause", (5,)),
        (4, "custom", "symptom", ()),
    ]

    (tmp_path / ".logtui.toml").write_text(mistaken)
    with pytest.raises(ConfigError) as error:
        load_setup(None)
    assert [f"{error.value}\n"] == page["text"]


def test_the_parser_page():
    page, module = examples("extending.md"), {}
    exec(page["python"][0], module)
    setup = STRICT._replace(
        formats=(*STRICT.formats, Format(module["Probe"], ("probe: starting ",)))
    )

    log = fold(page["log"][0], setup)
    assert outline(log, lines=True) == page["text"][0].splitlines()
    assert causes(log) == [(7, "no route to host")]

    begun = "".join(page["log"][0].splitlines(keepends=True)[:2])
    assert fold(begun, setup).outcome.verdict == "incomplete"
    assert causes(fold(f"{begun}probe: out of time\n", setup)) == [(3, "probe: out of time")]


def test_the_parser_pages_signature():
    imports, row = examples("extending.md")["python"][1].split("\n\n")
    module = {}
    exec(imports, module)
    assert eval(row, module).pattern.search("E: tape jammed on rank 3")["rank"] == "3"


def test_the_json_lines_example():
    page = examples("formats.md")
    rows = [clean(line.encode()) for line in page["log"][0].splitlines()]
    assert rows == page["text"][0].splitlines()
