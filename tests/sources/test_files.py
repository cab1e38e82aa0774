import gzip
import os
import random

import pytest

from logtui.sources import folders
from logtui.sources.errors import InputError
from tests.sources.helpers import named, output_of, texts, write

NOISE = random.Random(0).randbytes(5000)


def test_a_file_is_read_in_place_and_has_ended(opened):
    inputs = opened(write("logs/job.log", b"one\ntwo"))
    (source,) = inputs.sources
    assert (inputs.title, source.name, source.ended) == ("job.log", "logs/job.log", True)
    assert (source.read(4, 100), inputs.notices, inputs.busy) == (b"two", [], "")


@pytest.mark.parametrize("live", [False, True])
def test_an_empty_file_opens(read, live):
    assert texts(read(write("job.log", b""), live=live)) == [b""]


@pytest.mark.parametrize("live", [False, True])
def test_missing_and_binary_files_are_refused(opened, live):
    with pytest.raises(InputError, match=r"^job\.log: No such file or directory$"):
        opened("job.log", live=live)
    with pytest.raises(InputError, match=r"^model\.pt: is a binary file, not a log$"):
        opened(write("model.pt", NOISE), live=live)


def test_an_unreadable_file_is_refused_alone_and_skipped_in_a_folder():
    write("logs/open.log", b"one\n")
    os.chmod(write("logs/secret.log", b"two\n"), 0)
    os.chmod(".", 0o755)
    out = output_of("""
        import os
        if os.getuid() == 0:
            os.setuid(65534)
        print(open_inputs(["logs"]).notices)
        try:
            open_inputs(["logs/secret.log"])
        except Exception as error:
            print(repr(error))
    """)
    assert out.splitlines() == [
        "['skipped 1 unreadable file: logs/secret.log']",
        "InputError('logs/secret.log: Permission denied')",
    ]


def test_bytes_that_are_gone_come_back_short(opened):
    (source,) = opened(write("job.log", b"one\ntwo\n")).sources
    os.truncate("job.log", 2)
    assert source.read(0, 8) == b"on"


@pytest.mark.parametrize("live", [False, True])
def test_a_folder_is_read_in_natural_order_without_binary_or_hidden_files(read, live):
    for name in ("rank10.log", "rank2.log", "node1/err.txt", ".git/config"):
        write(f"logs/{name}", b"text\n")
    write("logs/model.pt", NOISE)
    os.symlink("rank2.log", "logs/same.log")
    os.symlink("..", "logs/loop")
    os.mkfifo("logs/fifo")
    inputs = read("logs/", live=live)
    names = [name for name, _ in named(inputs)]
    assert names == ["logs/node1/err.txt", "logs/rank2.log", "logs/rank10.log"]
    assert (inputs.title, inputs.notices) == ("logs", ["skipped 1 binary file: logs/model.pt"])


def test_files_keep_the_order_typed_but_not_a_shells(read):
    for name in ("r1.log", "r10.log", "r2.log"):
        write(name, name.encode())
    assert texts(read("r2.log", "r1.log", "r10.log")) == [b"r2.log", b"r1.log", b"r10.log"]
    assert texts(read("r1.log", "r10.log", "r2.log")) == [b"r1.log", b"r2.log", b"r10.log"]
    assert texts(read("r10.log", "r1.log", "r2.log")) == [b"r1.log", b"r2.log", b"r10.log"]


def test_an_archive_keeps_its_place_and_a_binary_file_among_others_is_skipped(read):
    files = {"a.log": b"a\n", "b.gz": gzip.compress(b"b\n"), "c.pt": NOISE, "d.log": b"d\n"}
    inputs = read(*(write(*file) for file in files.items()))
    assert texts(inputs) == [b"a\n", b"b\n", b"d\n"]
    assert inputs.notices == ["skipped 1 binary file: c.pt"]


def test_a_folder_without_logs_or_with_too_many_is_refused(opened, monkeypatch):
    write("logs/model.pt", NOISE)
    with pytest.raises(InputError, match="logs: has no logs in it; skipped 1 binary file"):
        opened("logs")
    monkeypatch.setattr(folders, "MAX_FILES", 2)
    write("logs/a", b"")
    opened("logs")
    write("logs/b", b"")
    with pytest.raises(InputError, match="logs: has more than 2 files"):
        opened("logs")


@pytest.mark.parametrize("live", [False, True])
def test_thousands_of_files_need_few_descriptors(live):
    for rank in range(2000):
        data = b"%d\n" % rank
        write(f"logs/rank{rank}.log", gzip.compress(data) if rank % 2 else data)
    out = output_of(f"""
        import resource
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        inputs = open_inputs(["logs"], live={live})
        inputs.block()
        print(*(int(source.read(0, 9)) for source in inputs.sources), *inputs.notices)
    """)
    assert sorted(map(int, out.split())) == list(range(2000))


def test_a_plain_file_needs_nothing_heavy_and_nothing_of_posix():
    write("job.log", b"one\ntwo\n")
    out = output_of("""
        import os, sys
        del os.pread
        inputs = open_inputs(["job.log"])
        inputs.block()
        heavy = "asyncio httpx watchfiles backports.zstd psutil subprocess zipfile termios fcntl pty"
        print(inputs.sources[0].read(4, 4), [name for name in heavy.split() if name in sys.modules])
    """)
    assert out == "b'two\\n' []\n"


def test_names_with_spaces_and_accents_open_in_a_c_locale():
    write("mes logs/résumé été.log", b"one\n")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    code = "print(open_inputs(['mes logs'], live=True).sources[0].read(0, 9))"
    assert output_of(code, env=locale) == "b'one\\n'\n"
