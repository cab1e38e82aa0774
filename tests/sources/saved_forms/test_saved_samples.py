"""Every sample log, in every form that people save logs in, says what the clean one does."""

import codecs
import functools
import re

import pytest

from logtui.loading.log import Log
from logtui.model.status import Kind
from tests.sources.helpers import write
from tests.support import SAMPLES, STRICT, counts, load


def with_ending(ending):
    return lambda log: re.sub(rb"\r*\n", ending, log)


def wide(encoding, mark=b""):
    return lambda log: mark + with_ending(b"\r\n")(log).decode(errors="replace").encode(encoding)


def coloured(escape):
    """The last word of each line is green, and any colour that it had is spelt the same way."""
    green = b"\x1b[32m\\g<0>\x1b[0m"
    return lambda log: re.sub(rb"(?m)(?<= )[A-Za-z]+(?=\r*$)", green, log).replace(b"\x1b[", escape)


def before_lines(insert, every):
    return lambda log: b"\n".join(
        insert + line if line and number % every == 0 else line
        for number, line in enumerate(log.split(b"\n"))
    )


def bare_cr(log):
    """Only the last state of a progress bar is kept, since its CRs would end lines too."""
    return re.sub(rb"(?m)^.*\r(?=.)", b"", with_ending(b"\n")(log)).replace(b"\n", b"\r")


def quoted(log):
    return b"".join(b"> " + line + b"\n" for line in log.removesuffix(b"\n").split(b"\n"))


FORMS = {
    "CRLF": with_ending(b"\r\n"),
    "CR CR LF": with_ending(b"\r\r\n"),
    "bare CR": bare_cr,
    "BOMs": before_lines(codecs.BOM_UTF8, every=7),
    "UTF-16": wide("utf-16-le", codecs.BOM_UTF16_LE),
    "UTF-16 without a BOM": wide("utf-16-be"),
    "Latin-1": lambda log: b"d\xe9but\n" + log.decode(errors="replace").encode("cp1252", "replace"),
    "invalid bytes": lambda log: b"ok \xff\xc0\x80 \xed\xa0\n" + log,
    "NUL runs": before_lines(bytes(512), every=23),
    "a NUL run within": lambda log: log.replace(b"\n", b"\n" + bytes(4096), 1),
    "no final newline": lambda log: log.rstrip(b"\r\n"),
    "colour": coloured(b"\x1b["),
    "colour as ^[": coloured(b"^[["),
    "colour as a symbol": coloured("␛[".encode()),
    "a title": lambda log: b"Log of last night's run\n\n" + log,
    "a fence": lambda log: b"Here it is:\n\n```text\n" + log.rstrip(b"\r\n") + b"\n```\n",
    "quoted": lambda log: b"They wrote:\n\n" + quoted(log),
    "collapsed spaces": lambda log: re.sub(rb"  +", b" ", log),
    "no-break spaces": lambda log: log.replace(b" ", "\xa0".encode()),
    "trimmed lines": lambda log: re.sub(rb"(?m) +(?=\r*$)", b"", log),
    "a trailing space": with_ending(b" \n"),
    "padded lines": with_ending(b"     \r\n"),
    "coloured timestamps": lambda log: re.sub(rb"(?m)^\d{4}-\S+Z", b"\x1b[90m\\g<0>\x1b[0m", log),
    "coloured lines": lambda log: re.sub(rb"(?m)^[^{\r\n][^\r\n]*", b"\x1b[37m\\g<0>\x1b[0m", log),
    "a cut start": lambda log: b"he end of an earlier line\n" + log,
}


def letters(text):
    """What survives every form: spaces collapse, and Latin-1 lacks most symbols."""
    return re.sub(r"[^A-Za-z0-9]+", "", text)


def findings(log):
    tree = log.tree
    tests = [(letters(tree.name(t)), tree.status(t)) for t in tree.of_kind(Kind.TEST).tolist()]
    cause = [(f.kind, letters(f.message)[:100], f.ranks) for f in log.outcome.failures[:1]]
    return {"verdict": log.outcome.verdict, "cause": cause, "counts": counts(log), "tests": tests}


@functools.cache
def clean_findings(sample):
    return findings(load(sample.read_bytes()))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_saved_sample_says_the_same(opened, sample, form):
    saved = write("mon résumé.txt", FORMS[form](sample.read_bytes()))
    assert findings(Log(opened(saved), STRICT).load()) == clean_findings(sample)
