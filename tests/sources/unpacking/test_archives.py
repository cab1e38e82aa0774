import bz2
import gzip
import lzma
import os
import random
import sys
import zipfile

import pytest

from logtui.sources import reader_thread
from logtui.sources.errors import InputError
from logtui.sources.spool import Spooled
from tests.sources.helpers import named, numbered, tarred, texts, write, zipped
from tests.support import CORPUS, needs_corpus

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PACKERS = {
    "gzip": gzip.compress,
    "bzip2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": zstd.compress,
}
LOG = numbered(20_000)
NOISE = random.Random(0).randbytes(5000)
AT = b"2026-01-02T03:04:05.0000000Z "
SET_UP, TESTS = AT + b"setting up\n", AT + b"one\n" + AT + b"two"
OLD_RUN = {
    "1_lint.txt": SET_UP,
    "0_unit (3.12).txt": SET_UP + TESTS,
    "unit (3.12)/10_Run tests.txt": TESTS,
    "unit (3.12)/2_Set up job.txt": SET_UP,
    "unit (3.12)/system.txt": AT + b"waiting for a runner\n",
}
OLD_RUN_READ = [
    (
        "unit (3.12)",
        b"unit (3.12)\tSet up job\t%ssetting up\nunit (3.12)\tRun tests\t%sone\nunit (3.12)\tRun tests\t%stwo\n"
        % (AT, AT, AT),
    ),
    ("lint", SET_UP),
]


@pytest.fixture(params=["file", "pipe"])
def unpack(request, opened):
    def unpack_(data, **options):
        if request.param == "pipe":
            os.mkfifo("saved")
            inputs = opened("saved", **options)
            write("saved", data)
        else:
            inputs = opened(write("saved", data), **options)
        inputs.block()
        return inputs

    return unpack_


@pytest.mark.parametrize("packing", PACKERS)
def test_compression_is_told_by_content_and_parts_are_joined(unpack, packing):
    inputs = unpack(PACKERS[packing](LOG) + PACKERS[packing](b"last\n"))
    assert (named(inputs), inputs.notices) == ([("saved", LOG + b"last\n")], [])
    assert inputs.sources[0].ended


@pytest.mark.parametrize("packing", PACKERS)
def test_a_cut_off_archive_shows_what_it_has(unpack, packing):
    data = PACKERS[packing](LOG)
    inputs = unpack(data[: len(data) * 3 // 4])
    (text,) = texts(inputs)
    assert LOG.startswith(text)
    assert len(text) > len(LOG) // 2
    assert inputs.notices[0].startswith(f"saved: the {packing} data is cut off; only the first ")


def test_a_short_cut_off_archive_shows_what_it_has(unpack):
    assert texts(unpack(gzip.compress(b"one\ntwo\n")[:-6])) == [b"one\ntwo\n"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (gzip.compress(LOG)[:10] + b"\xff" * 50, "the gzip data is damaged"),
        (gzip.compress(NOISE), "is a binary file"),
        (zipped({}), "has no logs in it"),
        (zipped({"model.pt": NOISE}), "has no logs in it"),
        (b"PK\x03\x04 and no more", "the ZIP is cut off or damaged"),
    ],
    ids=range(5),
)
def test_an_archive_with_nothing_to_show_is_refused(unpack, data, message):
    with pytest.raises(InputError, match=f"^saved: {message}"):
        unpack(data)


def test_a_run_with_step_files_has_their_names_and_each_line_once(unpack):
    assert named(unpack(zipped(OLD_RUN))) == OLD_RUN_READ


def test_a_run_is_read_the_same_when_unpacked_and_when_packed_again(read):
    for name, data in OLD_RUN.items():
        write(f"run/{name}", data)
    assert named(read("run")) == OLD_RUN_READ
    again = zipped({f"run/{name}": data for name, data in OLD_RUN.items()})
    assert named(read(write("again.zip", again))) == OLD_RUN_READ


def test_an_unpacked_runs_job_files_are_read_in_place_and_in_order(read, monkeypatch):
    write("run/0_unit.txt", TESTS)
    write("run/1_lint.txt", SET_UP)
    write("run/lint/1_Set up job.txt", SET_UP)
    write("run/2_docs.txt", SET_UP)
    copied, append = [], Spooled.append
    monkeypatch.setattr(Spooled, "append", lambda s, data: (copied.append(s.name), append(s, data)))
    inputs = read("run")
    os.rename("run", "moved")
    assert named(inputs) == [
        ("unit", TESTS),
        ("lint", b"lint\tSet up job\t" + SET_UP),
        ("docs", SET_UP),
    ]
    assert all(source.job and source.ended for source in inputs.sources)
    assert copied == ["lint"]


def test_a_run_without_step_files_has_a_source_for_each_job(unpack):
    members = {
        "10_docs.txt": TESTS,
        "2_unit.txt": SET_UP,
        "-2147483648_unit.txt": SET_UP,
        "unit/system.txt": AT + b"found a runner\n",
        "never started/system.txt": AT + b"waiting\n",
    }
    expected = [("unit", SET_UP), ("docs", TESTS), ("never started", AT + b"waiting\n")]
    assert named(unpack(zipped(members))) == expected


def test_the_jobs_own_file_is_read_when_steps_are_missing(unpack):
    whole = SET_UP * 100 + TESTS
    assert texts(unpack(zipped({"0_unit.txt": whole, "unit/5_Test.txt": TESTS}))) == [whole]


@needs_corpus
def test_a_real_run_has_as_many_lines_as_its_job_files(read):
    path = CORPUS / "other-ci" / "gha-zip-three-jobs-repacked.zip"
    with zipfile.ZipFile(path) as archive:
        lines = [archive.read(name).count(b"\n") for name in archive.namelist() if "/" not in name]
    assert [text.count(b"\n") for text in texts(read(str(path)))] == lines


@pytest.mark.parametrize("pack", [zipped, lambda members: gzip.compress(tarred(members))])
def test_other_archives_are_read_as_folders_and_nothing_is_extracted(unpack, pack):
    members = {
        "../outside.log": b"out\n",
        "0_train.txt": "wide\n".encode("utf-16"),
        "__MACOSX/._0_train.txt": b"resource fork",
        "model.pt": NOISE,
        "rank2.log.gz": gzip.compress(b"two\n"),
        "rank10.log": b"ten\n",
    }
    inputs = unpack(pack(members))
    assert sorted(named(inputs)) == [
        ("saved/../outside.log", b"out\n"),
        ("saved/0_train.txt", b"wide\n"),
        ("saved/rank10.log", b"ten\n"),
        ("saved/rank2.log.gz", b"two\n"),
    ]
    assert texts(inputs)[-2:] == [b"two\n", b"ten\n"]
    assert inputs.notices == ["skipped 1 binary file: saved/model.pt"]
    assert os.listdir() == ["saved"]
    assert not os.path.exists("../outside.log")


@pytest.mark.parametrize("pack", [zipped, lambda m: zipped(m, zipfile.ZIP_STORED), tarred])
def test_a_cut_off_zip_or_tar_shows_the_members_before_the_cut(unpack, pack):
    data = pack({"a.log": b"whole\n", "b.log": LOG, "c.log": b"lost\n"})
    inputs = unpack(data[: len(data) // 2])
    first, second = texts(inputs)
    assert (first, LOG.startswith(second)) == (b"whole\n", True)
    assert len(second) > len(LOG) // 3
    assert "is cut off or damaged" in inputs.notices[0]


def test_a_cut_off_zip_is_not_taken_for_the_whole_one_inside_it(unpack):
    members = {"a.log": b"first\n", "b.zip": zipped({"b.log": b"inner\n"}), "c.log": b"lost\n"}
    data = zipped(members, zipfile.ZIP_STORED)
    inputs = unpack(data[: data.index(b"c.log")])
    assert (texts(inputs), inputs.partial) == ([b"first\n", b"inner\n"], True)


def test_a_damaged_member_does_not_cost_the_others(unpack):
    data = zipped({"a.log": b"spoilt\n", "b.log": b"sound\n"}, zipfile.ZIP_STORED)
    inputs = unpack(data.replace(b"spoilt", b"SPOILT"))
    assert texts(inputs) == [b"sound\n"]
    assert inputs.notices[0].startswith("saved/a.log: cannot be unpacked")


def test_expansion_stops_at_the_limit(read):
    inputs = read(write("big.gz", gzip.compress(b"spam\n" * 10**6)), max_bytes=1024**2)
    assert 0 < inputs.sources[0].size <= 1024**2
    assert "expands to more than 1 MB; raise the limit with --max-size" in inputs.notices[0]


def test_a_zip_that_declares_too_much_is_refused_at_once(unpack, monkeypatch):
    with pytest.raises(InputError, match="expands to more than 10 KB"):
        unpack(zipped({"a.log": b"one\n", "b.log": b"spam\n" * 10_000}), max_bytes=10_240)


def test_a_zip_with_too_many_members_is_refused(unpack, monkeypatch):
    monkeypatch.setattr(reader_thread, "MAX_FILES", 3)
    with pytest.raises(InputError, match="has more than 3 members"):
        unpack(zipped(dict.fromkeys("abcd", b"one\n")))


def test_packing_may_be_only_so_deep(read):
    data = b"core\n"
    for _ in range(6):
        data = gzip.compress(data)
    assert texts(read(write("six", data))) == [b"core\n"]
    with pytest.raises(InputError, match="is packed more than 6 layers deep"):
        read(write("seven", gzip.compress(data)))


@pytest.mark.parametrize("seed", range(60))
def test_a_spoilt_archive_never_gives_an_unexpected_error(opened, seed):
    chance = random.Random(seed)
    packers = [
        *PACKERS.values(),
        lambda log: zipped({**OLD_RUN, "x": log}),
        lambda log: tarred({"x": log}),
    ]
    data = bytearray(packers[seed % len(packers)](numbered(50)))
    for _ in range(3):
        data[chance.randrange(6, min(len(data), 1500))] = chance.randrange(256)
    try:
        inputs = opened(write("saved", data))
        inputs.block()
        messages = inputs.notices
    except InputError as error:
        messages = [str(error)]
    assert not [message for message in messages if "cannot be read (" in message]
