import codecs
import gzip
import os
import random
import zipfile
from pathlib import Path

import pytest

from logtui.loading.log import Log
from logtui.sources.saved_forms.forms import HEAD_BYTES, PLAIN, Form, form_of
from logtui.sources.saved_forms.restoring import Restorer
from tests.sources.helpers import append, numbered, texts, write, zipped
from tests.support import CORPUS, cut, needs_corpus

TEXT = "collected 2 items\n\ntest_é PASSED\n> assert 1 == 2\n  日本語 FAILED\n2 tests ran\n"
STAMPED = "".join(
    f"2026-01-02T03:04:0{n}.1234567Z step at 2026-01-02T03:04:05Z\n" for n in range(9)
)
LOGGED = "".join(f"2026-01-02 03:04:0{n},123 INFO epoch {n}\n" for n in range(9))
NCCL = "".join(f"gpu-1:7{n}:7{n} [{n}] NCCL INFO Channel 0{n} : 0 1\n" for n in range(9))
RANKED = "".join(f"[rank{n}]: Traceback (most recent call last):\n" for n in range(9))
PREFIXED = "".join(f"{n}: {line}\n" for n, line in enumerate(NCCL.splitlines()))
JOINED = {"github": STAMPED, "logging": LOGGED, "nccl": NCCL, "rank": RANKED, "srun": PREFIXED}
ROWS = "A gist\n| one | |\n| | |\n| a | b | |\n| three | |\n| last |\nSign in\n"

SAVED = {
    **{code: (TEXT.encode(code), TEXT) for code in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")},
    "utf-16-be with a BOM": (("\ufeff" + TEXT).encode("utf-16-be"), TEXT),
    "bare CR": (TEXT.replace("\n", "\r").encode(), TEXT),
    "bare CR in UTF-16": (TEXT.replace("\n", "\r").encode("utf-16"), TEXT),
    "after a hole": (bytes(100_000) + TEXT.encode(), TEXT),
    "around a hole": (b"one\n" + bytes(4096) + b"two\n", "one\ntwo\n"),
    "no-break spaces": (TEXT.replace(" ", "\xa0").encode(), TEXT),
    "quoted": (
        (
            "It failed:\n" + "".join(f"> {line}".strip() + "\n" for line in TEXT.splitlines())
        ).encode(),
        "It failed:\n" + TEXT,
    ),
    "a gist's table": (ROWS.encode(), "A gist\none\n\na | b\nthree\nlast\nSign in\n"),
    **{
        f"joined {name} lines": (" ".join(text.splitlines()).encode(), text.rstrip())
        for name, text in JOINED.items()
    },
}
UNTOUCHED = {
    "a progress bar": b"".join(b"\rEpoch 1: %d%%|## | [00:01, 3.1it/s]" % n for n in range(99)),
    "bars with names": b"".join(b"\rfile %s: 5%%|# |" % (b"x" * n) for n in range(99)),
    "a counter": b"".join(b"step %d of 99\r" % n for n in range(99)),
    "redraws between lines": b"start\n" + b"alpha\rbeta\rgamma\rdelta\r" * 9,
    "curl's meter": b"".join(b"\r 5 60M 5 3%s 0:00:01" % unit for unit in (b"k", b"M", b"G", b"")),
    "one redrawn line": b"resolving\rfetching\rdone\n",
    "a line that is erased": b"fold:start\r\x1b[0Ktime:start\r\x1b[0KWorker information",
    "a few NULs": b"one\n" + bytes(8) + b"two\n",
    "UTF-8 with stray bytes": TEXT.encode() + b"caf\xe9 \xff\n" * 9,
    "UTF-8 that begins within a character": b"\x9c\x93 passed\n",
    "UTF-8 with noise": TEXT.encode() * 99 + b"\0\xe9\1\xf7\n",
    "UTF-8 that the head's end tears": b"." * (HEAD_BYTES - 3) + "\n日本語\n".encode(),
    "Latin-1": "déjà vu, ça échoue\n".encode("latin-1") * 9,
    "colour and backspaces": b"\x1b[31m.\x1b[0m\b\b\b\a\n" * 9,
    "Gradle": b"> Task :a\n> Task :b\n> Task :c\n> Task :d\n",
    "npm": b"\n> app@1.0.0 test\n> jest\n\nPASS a.test.js\n",
    "a table": b"| GPU | Name |\n| 0 | A100 |\n| 1 | A100 |\n| 2 | A100 |\n",
    "times in JSON": b'{"times": "%s"}\n' % LOGGED.replace("\n", " ").encode(),
    "ranks that share one line": (NCCL + NCCL.replace("\n", " ")).encode(),
    "text that begins like bzip2": b"BZh is not all of its mark\n",
}


WAYS = ["file", "followed", "pipe", "gzip", "zip"]


def arrived(opened, data, way):
    if way == "pipe":
        os.mkfifo("saved")
        inputs = opened("saved")
        write("saved", data)
    else:
        packed = {"gzip": gzip.compress(data), "zip": zipped({"job.log": data})}
        inputs = opened(write("saved", packed.get(way, data)), live=way == "followed")
    inputs.block()
    return inputs


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("form", SAVED)
def test_a_saved_form_is_restored_however_it_arrives(opened, form, way):
    data, text = SAVED[form]
    inputs = arrived(opened, data, way)
    assert texts(inputs) == [text.encode()]
    assert bool(inputs.notices) == form.startswith(("quoted", "a gist", "joined"))


@pytest.mark.parametrize("form", SAVED)
def test_restoring_does_not_depend_on_where_the_pieces_end(form):
    data = SAVED[form][0] * 20
    whole = Restorer(form_of(SAVED[form][0])).restore(data, flush=True)
    restorer = Restorer(form_of(SAVED[form][0]))
    pieces = [restorer.restore(piece) for piece in cut(data, 2000, seed=2)]
    assert b"".join(pieces) + restorer.restore(b"", flush=True) == whole


@pytest.mark.parametrize("name", UNTOUCHED)
def test_text_that_only_resembles_a_saved_form_is_left_alone(name):
    assert form_of(UNTOUCHED[name]) == PLAIN


@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("cp1252", "“tiles” cost 5 € – l’été…"),
        ("latin-1", "Größe überschritten, déjà vu"),
        ("utf-16", "“tiles” ✓ 日本語"),
    ],
)
def test_the_usual_encodings_keep_every_character(opened, encoding, line):
    log = Log(opened(write("saved", f"first\r\n{line}\r\n".encode(encoding)))).load()
    assert log.lines.text(1) == line


@pytest.mark.parametrize("torn", [b"\xff", b"\xc3", b"\xe6\x97"])
def test_a_torn_character_spoils_no_other(opened, torn):
    log = Log(opened(write("saved", "test_é ✓ 日本語 ".encode() + torn + b"\n"))).load()
    assert log.lines.text(0).startswith("test_é ✓ 日本語 ")


def test_crs_stop_being_line_endings_once_an_lf_has_come():
    restorer = Restorer(form_of(b"resolving\rfetching\rlinking"))
    pieces = [b"resolving\rfetching\rlinking", b" done\n10%\r", b"20%\r"]
    assert (
        b"".join(map(restorer.restore, pieces)) == b"resolving\nfetching\nlinking done\n10%\r20%\r"
    )


WORDY_PROGRESS = b"".join(
    b"fetching %s\r" % bytes(random.Random(n).choices(b"abcdefgh", k=12)) for n in range(30_000)
)


@pytest.mark.parametrize("way", WAYS)
def test_progress_that_outlasts_the_head_is_one_line(opened, way):
    data = WORDY_PROGRESS + b"\nsecond\n"
    assert texts(arrived(opened, data, way)) == [data]


@pytest.mark.parametrize("way", WAYS)
def test_a_long_text_with_only_a_final_lf_has_its_crs_for_line_endings(opened, way):
    data = WORDY_PROGRESS + b"last\n"
    assert texts(arrived(opened, data, way)) == [data.replace(b"\r", b"\n")]


def test_followed_progress_becomes_one_line_when_its_lf_comes(opened):
    inputs = arrived(opened, WORDY_PROGRESS, "followed")
    append("saved", b"\nsecond\n")
    assert texts(inputs) == [WORDY_PROGRESS + b"\nsecond\n"]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("before", "size", "after"), [(40, 8000, 40), (0, 8000, 80), (2, 90_000, 2)]
)
def test_a_log_in_which_a_test_printed_bytes_is_a_log(opened, way, before, size, after):
    line = b"tests/test_codec.py::test_round_trip_of_a_frame PASSED   [ 50%]\n"
    data = line * before + random.Random(1).randbytes(size) + b"\n" + line * after
    assert texts(arrived(opened, data, way)) == [data]


def test_binary_data_is_told_from_text():
    chance = random.Random(0)
    numbers = b"".join(chance.randrange(3000).to_bytes(8, "little") for _ in range(500))
    program = b"\x7fELF\x02\x01\x01" + bytes(9) + numbers
    usage = program + b"usage: tool [options] FILE\n" * 9 + numbers
    pdf = b"%PDF-1.7\n" + b"1 0 obj << /Length 4000 >>\n" * 9 + chance.randbytes(4000)
    for data in (chance.randbytes(4000), numbers, program, usage, pdf):
        assert form_of(data).binary


@needs_corpus
def test_the_reference_job_gets_its_lines_back(read):
    (text,) = texts(read(str(CORPUS / "reference" / "rocm-distributed-job-one-line.txt")))
    assert text + b"\n" == (CORPUS / "reference" / "rocm-distributed-job.log").read_bytes()


@needs_corpus
@pytest.mark.corpus
def test_only_the_pasted_logs_of_the_corpus_are_changed():
    """Others may be packed or in UTF-16, which their first bytes state beyond doubt."""
    changed = set()
    for path in filter(Path.is_file, CORPUS.rglob("*")):
        data = path.read_bytes()
        expected = PLAIN
        if data.startswith(codecs.BOM_UTF16_LE):
            expected = Form(encoding="utf-16")
        elif zipfile.is_zipfile(path):
            expected = Form(packing="zip")
        if form_of(data) != expected:
            changed.add(path.name)
    assert changed == {
        "reference_rccl_mpirun_wiki.txt",
        "reference_ucx_segfault_gist.txt",
        "rocm-distributed-job-one-line.txt",
    }


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "cp1252", "utf-16"])
def test_the_first_accent_may_come_late(opened, encoding):
    line = "“déjà vu” – 5 €" if encoding == "cp1252" else "déjà vu, ça échoue"
    data = (numbered(20_000).decode() + line).encode(encoding)
    assert Log(opened(write("saved", data))).load().lines.text(20_000) == line
