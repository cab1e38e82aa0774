"""The examples in the pages on formats are taken from the pages and run."""

import re
from collections import defaultdict

import pytest

from logtui.config import ConfigError, load_setup
from logtui.parsers.text.envelope import clean
from tests.support import PROJECT, STRICT, causes, fold, load, outline, statuses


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
    page, module = examples("adding-a-parser.md"), {}
    exec(page["python"][0], module)
    setup = STRICT._replace(parsers=(*STRICT.parsers, module["Probe"]))

    log = fold(page["log"][0], setup)
    assert outline(log, lines=True) == page["text"][0].splitlines()
    assert causes(log) == [(6, "because: no route to host")]

    begun = "".join(page["log"][0].splitlines(keepends=True)[:5])
    in_step = (
        f"##[group]Run probe\n##[endgroup]\n{begun}##[error]Process completed with exit code 1.\n"
    )
    assert statuses(fold(begun, setup))["network"] == "unfinished"
    assert statuses(fold(in_step, setup))["network"] == "crashed"


def test_the_parser_pages_signature():
    module = {}
    exec(examples("adding-a-parser.md")["python"][1], module)
    assert module["TAPE"].pattern.search("E: tape jammed on rank 3")["rank"] == "3"


def test_the_parser_pages_bulk_reader_does_the_plain_ones_work():
    plain, _, bulk = examples("adding-a-parser.md")["python"]
    module = {}
    exec(plain + bulk, module)
    probe = module["BulkProbe"]
    stamp = "2026-01-02T03:04:05.1234567Z"
    checks = "".join(f"{stamp} CHECK c{n}\n{stamp} CHECK c{n}: good (0.0s)\n" for n in range(9))
    data = f"probe: starting 9 checks\n{checks}probe: finished with 0 bad\n"
    setup = STRICT._replace(parsers=(*STRICT.parsers, probe))
    assert statuses(fold(data, setup)) == {f"c{n}": "passed" for n in range(9)}

    woken = []

    def spied(rule):
        def handler(parser, line, match):
            woken.append(line.number)
            return rule.handler(parser, line, match)

        return rule._replace(handler=handler)

    spy = type("Spy", (probe,), {})
    spy.rules = tuple(map(spied, probe.rules))
    load(data.encode(), STRICT._replace(parsers=(*STRICT.parsers, spy)))
    assert set(woken) == {0, 1, 2, 19}


def test_the_json_lines_page():
    page = examples("json-lines.md")
    rows = [clean(line.encode()) for line in page["log"][0].splitlines()]
    assert rows == page["text"][0].splitlines()
