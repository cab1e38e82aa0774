"""No red sample reads `passed`: not in any form that people save it in, nor cut short."""

import gzip

import pytest

from logtui import read
from tests.github_page import PAGE_COPIES, page_copy
from tests.support import PROJECT, RECORDED, SAMPLES, follow, load, recorded
from tests.wrapping import ENVELOPES, wrapped

GREEN = ("green-job", "torchrun-nan", "rpm-ok")
ON_GITHUB = sorted((PROJECT / "sample_logs" / "run").glob("[4-9]_*.txt"))[:2]
RED = [path for path in (*SAMPLES, *RECORDED, *ON_GITHUB) if path.stem not in GREEN]
# Each form costs a fold, so the longest samples are only cut.
SHORT = [path for path in RED if path.stat().st_size < 30_000]
# Of a long log, this many cuts are tried, evenly spread.
MAX_CUTS = 15


def _each_line(before):
    return lambda text: "".join(before + line for line in text.splitlines(True)).encode()


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "quoted": _each_line("> "),
    "indented": _each_line("    "),
    "gh run view --log": _each_line("build\tUNKNOWN STEP\t"),
    "no newlines": lambda text: text.replace("\n", " ").encode(),
}


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def up_to_its_failure(path):
    """A red log's lines, and how many of them it takes to reach the line that explains it."""
    data = path.read_bytes()
    return [line + b"\n" for line in data.split(b"\n")[:-1]], load(data).outcome.failures[
        0
    ].line + 1


def verdicts_when_cut(lines, first):
    cuts = [*range(first, len(lines), len(lines) // MAX_CUTS + 1), len(lines)]
    pieces = (b"".join(lines[a:b]) for a, b in zip([0, *cuts], cuts, strict=False))
    return {cut: log.outcome.verdict for cut, log in zip(cuts, follow(pieces), strict=True)}


def passes(verdicts):
    return [case for case, verdict in verdicts.items() if verdict == "passed"]


@each(RED)
def test_cut_after_its_failure(path):
    assert not passes(verdicts_when_cut(*up_to_its_failure(path)))


@each(SHORT)
def test_in_any_envelope(path):
    data = path.read_bytes()
    assert not passes({name: load(wrapped(data, name)).outcome.verdict for name in ENVELOPES})


@each(SHORT)
def test_in_any_saved_form(path, tmp_path):
    verdicts = {}
    for name, save in SAVED.items():
        (tmp_path / name).write_bytes(save(path.read_text()))
        verdicts[name] = read(tmp_path / name).verdict
    assert not passes(verdicts)


@each(ON_GITHUB)
def test_copied_from_githubs_page_and_cut(path):
    lines, first = up_to_its_failure(path)
    for name, options in PAGE_COPIES.items():
        whole, start = (page_copy(b"".join(p).decode(), **options) for p in (lines, lines[:first]))
        verdicts = verdicts_when_cut(whole.encode().splitlines(True), start.count("\n"))
        assert not passes(verdicts), name
        assert verdicts[max(verdicts)] == "failed", name


GREEN_PARTS = {
    "pytest": b"==== test session starts ====\nt.py::test_a PASSED\n==== 1 passed in 0.1s ====\n",
    "go": b"ok  \tshop/cart\t0.01s\n",
    "BuildKit": b"#1 [internal] load build definition\n#1 DONE 0.1s\n#2 exporting to image\n#2 DONE 0.1s\n",
    "rpmbuild": recorded("rpm-ok"),
}


@pytest.mark.parametrize("part", GREEN_PARTS)
def test_one_green_part_does_not_pass_an_unknown_services_job(part):
    more = b"".join(b"packing file %d\n" % n for n in range(40))
    assert load(GREEN_PARTS[part]).outcome.verdict == "passed"
    assert load(GREEN_PARTS[part] + more).outcome.verdict == "unknown"
