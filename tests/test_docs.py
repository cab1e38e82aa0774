"""The manual's links lead somewhere, and its examples run."""

import re
import shlex

import pytest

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
    assert [
        s.name for s in SAMPLES if s.name not in (PROJECT / "docs" / "formats.md").read_text()
    ] == []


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
