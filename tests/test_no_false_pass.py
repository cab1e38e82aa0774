"""No red sample reads `passed`: not in any form that people save it in, nor cut short."""

import gzip

import pytest

from logtui import read
from tests.github_page import PAGE_COPIES, page_copy
from tests.support import PROJECT, RECORDED, SAMPLES, follow, load, recorded
from tests.wrapping import ENVELOPES, wrapped

LOGS = {
    path.name: path.read_bytes()
    for path in (*SAMPLES, *RECORDED, *sorted((PROJECT / "sample_logs" / "run").glob("*.*")))
}
# Of a long log, this many cuts are tried, evenly spread.
MAX_CUTS = 25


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


@pytest.fixture(params=LOGS, scope="module")
def red(request):
    """A red log's lines, and how many of them it takes to reach the line that explains it."""
    data = LOGS[request.param]
    outcome = load(data).outcome
    if outcome.verdict != "failed":
        pytest.skip("not a red sample")
    return [line + b"\n" for line in data.split(b"\n")[:-1]], outcome.failures[0].line + 1


def verdicts_when_cut(lines, first):
    cuts = [*range(first, len(lines), len(lines) // MAX_CUTS + 1), len(lines)]
    pieces = (b"".join(lines[a:b]) for a, b in zip([0, *cuts], cuts, strict=False))
    return {cut: log.outcome.verdict for cut, log in zip(cuts, follow(pieces), strict=True)}


def passes(verdicts):
    return [case for case, verdict in verdicts.items() if verdict == "passed"]


def test_cut_after_its_failure(red):
    assert not passes(verdicts_when_cut(*red))


def test_in_any_envelope(red):
    data = b"".join(red[0])
    assert not passes({name: load(wrapped(data, name)).outcome.verdict for name in ENVELOPES})


def test_in_any_saved_form(red, tmp_path):
    verdicts = {}
    for name, save in SAVED.items():
        (tmp_path / name).write_bytes(save(b"".join(red[0]).decode()))
        verdicts[name] = read(tmp_path / name).verdict
    assert not passes(verdicts)


def test_copied_from_githubs_page_and_cut(red):
    lines, first = red
    if not any(b"##[group]" in line for line in lines):
        pytest.skip("not a GitHub log")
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
