"""The manual covers the interface, its links lead somewhere, and its examples run."""

import json
import re
import shlex
from dataclasses import fields, is_dataclass

import pytest

import logtui as package
from logtui.arguments import parse
from tests.support import PROJECT, SAMPLES

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
COMMANDS = sorted(
    {
        command
        for page in PAGES
        for command in re.findall(
            r"(?m)^(?:\$ )?logtui (.+)",
            "".join(re.findall(r"(?s)```(?:sh|console)\n(.*?)```", page.read_text())),
        )
    }
)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_page_is_linked_and_every_sample_described():
    text = "".join(page.read_text() for page in PAGES)
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in text] == []
    described = (PROJECT / "sample_logs" / "README.md").read_text()
    assert [sample.name for sample in SAMPLES if sample.name not in described] == []


def names_in_code_spans(*pages):
    spans = re.findall(r"`+[^`]+`+", "".join(page.read_text() for page in pages))
    return set(re.findall(r"[\w-]+", " ".join(spans)))


def test_every_flag_is_documented(capsys):
    with pytest.raises(SystemExit):
        parse(["--help"])
    flags = set(re.findall(r"(?<!\S)--?[A-Za-z][\w-]*", capsys.readouterr().out))
    assert "--excerpt" in flags
    assert flags - names_in_code_spans(*PAGES) == {"-h"}


def test_every_name_of_the_api_and_key_of_the_json_is_documented(logtui):
    classes = filter(is_dataclass, (getattr(package, name) for name in package.__all__))
    names = {*package.__all__, *(field.name for each in classes for field in fields(each))}
    names.update(json.loads(logtui(str(SAMPLES[0]), "--json", "--grep", "error")))
    assert names - names_in_code_spans(PROJECT / "docs" / "reports.md") == set()


def test_the_files_that_contributors_are_sent_to_exist():
    text = "".join((PROJECT / "docs" / p).read_text() for p in ("architecture.md", "extending.md"))
    paths = re.findall(r"`((?:logtui|parsers|tui|tests|scripts)/[\w./]*)`", text)
    missing = [path for path in paths if not (PROJECT / path).exists()]
    assert missing == ["parsers/runners/probe.py"]  # the example


def test_the_quoted_summary_is_what_is_printed(logtui, monkeypatch):
    monkeypatch.chdir(PROJECT)
    page = (PROJECT / "docs" / "distributed.md").read_text()
    command, *quoted = re.search(r"(?s)```console\n\$ logtui (.*?)```", page)[1].splitlines()
    assert set(quoted) - set(logtui(*command.split()).splitlines()) == {"..."}


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_are_valid_and_those_on_samples_run(command, logtui, monkeypatch):
    words = shlex.split(command, comments=True)
    options = parse(words)
    assert options.logs or options.command
    if options.logs and all(log.startswith("sample_logs/") for log in options.logs):
        monkeypatch.chdir(PROJECT)
        assert logtui(*words)


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(PROJECT)
    exec(
        re.search(r"(?s)```python\n(.*?)```", (PROJECT / "docs" / "reports.md").read_text())[1], {}
    )
    assert "test_tcp_get" in capsys.readouterr().out
