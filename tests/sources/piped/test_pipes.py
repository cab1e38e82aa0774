import asyncio
import gzip
import os
import signal

import pytest

from logtui.sources import waking
from logtui.sources.errors import InputError
from tests.sources.helpers import PATIENCE_SECONDS, numbered, output_of, python, texts, until, write

# A limit on the size of files makes a write fail as a full disk does.
SMALL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (102_400, 102_400))"


@pytest.fixture
def pipe():
    """As `<(...)` gives it: a path, and the end that is written to."""
    reader, writer = os.pipe()
    with open(writer, "wb", buffering=0) as file:
        yield f"/dev/fd/{reader}", file
    os.close(reader)


def test_a_pipe_shows_each_piece_at_once_and_stays_after_its_end(opened, pipe):
    path, writer = pipe
    inputs = opened(path, live=True)
    assert inputs.title == "pipe"
    writer.write(b"test_a ")
    until(lambda: texts(inputs) == [b"test_a "])
    assert (inputs.running, inputs.busy, inputs.sources[0].ended) == (True, "", False)
    writer.write(b"PASSED\n")
    writer.close()
    inputs.block()
    assert texts(inputs) == [b"test_a PASSED\n"]
    assert (inputs.running, inputs.sources[0].ended) == (False, True)


def test_a_fifo_opens_before_its_writer_comes(opened):
    os.mkfifo("fifo")
    inputs = opened("fifo")
    assert inputs.running
    write("fifo", numbered(20_000))
    inputs.block()
    assert texts(inputs) == [numbered(20_000)]


def test_standard_input_is_taken_at_once():
    code = """
        import os
        inputs = open_inputs(["-"])
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        inputs.block()
        print(inputs.title, inputs.sources[0].size)
    """
    assert output_of(code, stdin=numbered(20_000)) == f"stdin {len(numbered(20_000))}\n"


async def test_an_archive_is_recognised_though_it_comes_a_byte_at_a_time(opened, pipe):
    path, writer = pipe
    inputs, data = opened(path, live=True), gzip.compress(b"one\n")
    writer.write(data[:1])
    await asyncio.sleep(0.1)
    writer.write(data[1:])
    until(lambda: texts(inputs) == [b"one\n"])


async def test_a_write_wakes_the_viewer(opened, pipe, monkeypatch):
    monkeypatch.setattr(waking, "POLL_SECONDS", 1000)
    path, writer = pipe
    inputs = opened(path, live=True)
    changed = asyncio.create_task(inputs.changed())
    await asyncio.sleep(0.05)
    assert not changed.done()
    writer.write(b"one\n")
    await asyncio.wait_for(changed, PATIENCE_SECONDS)
    assert texts(inputs) == [b"one\n"]


def test_binary_data_is_refused(read, pipe):
    path, writer = pipe
    writer.write(bytes(range(256)))
    writer.close()
    with pytest.raises(InputError, match="is a binary file"):
        read(path)


def test_an_open_pipe_does_not_delay_quitting():
    with python('open_inputs(["-"], live=True).close()') as process:
        assert process.wait(PATIENCE_SECONDS) == 0


@pytest.mark.parametrize("way", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_no_temporary_file_is_ever_left(tmp_path, way):
    code = """
        import time
        inputs = open_inputs(["-"])
        inputs.block()
        print(inputs.sources[0].size, flush=True)
        time.sleep(60)
    """
    with python(code, env={"TMPDIR": str(tmp_path)}) as process:
        process.stdin.write(b"one\n")
        process.stdin.close()
        assert process.stdout.readline() == b"4\n"
        process.send_signal(way)
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("arguments", ['["-"]', '["job.gz"]', '[], command=["cat"]'])
def test_a_full_disk_keeps_what_was_read(arguments):
    write("job.gz", gzip.compress(numbered(20_000)))
    code = f"""
        {SMALL_DISK}
        inputs = open_inputs({arguments})
        inputs.block()
        print(*inputs.notices)
        print(inputs.sources[0].read(0, 10**6).decode(), end="")
    """
    notice, _, text = output_of(code, stdin=numbered(20_000)).partition("\n")
    assert "cannot write a temporary file" in notice
    assert notice.endswith("set TMPDIR to a larger disk; only the first 100 KB are shown")
    assert text.encode() == numbered(20_000)[:102_400]


def test_a_followed_file_is_read_whole_though_the_disk_is_full():
    write("job.log", numbered(20_000))
    code = f"""
        {SMALL_DISK}
        print(open_inputs(["job.log"], live=True).sources[0].read(0, 10**6).decode(), end="")
    """
    assert output_of(code).encode() == numbered(20_000)
