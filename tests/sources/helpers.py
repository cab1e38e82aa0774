"""Writing files and looking at what was read from them."""

import io
import os
import subprocess
import sys
import tarfile
import textwrap
import time
import zipfile
from pathlib import Path

from tests.support import PROJECT

# Only a test that is about to fail waits this long.
PATIENCE_SECONDS = 30


def write(path, data):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(data)
    return path


def append(path, data):
    with open(path, "ab") as file:
        file.write(data)


def texts(inputs):
    inputs.poll()
    return [source.read(0, source.size) for source in inputs.sources]


def named(inputs):
    data = texts(inputs)
    return list(zip((source.name for source in inputs.sources), data, strict=True))


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def numbered(count):
    return b"".join(b"line %d of the log, %x\n" % (n, n * 2654435761 % 2**32) for n in range(count))


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def python(code, env=(), **options):
    """Start another Python, in which `open_inputs` is already imported."""
    code = "from logtui.sources.opening import open_inputs\n" + textwrap.dedent(code)
    env = {**os.environ, "PYTHONPATH": str(PROJECT), **dict(env)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", code], env=env, **{**pipes, **options})


def output_of(code, stdin=b"", **options):
    process = python(code, **options)
    out, errors = process.communicate(stdin, timeout=PATIENCE_SECONDS)
    assert (process.returncode, errors) == (0, b"")
    return out.decode()
