"""Sources folded by real worker processes, against the same sources folded here."""

import os
import random
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest

import logtui
from logtui.config import load_setup
from logtui.loading.folding import Folding
from logtui.loading.log import Log
from logtui.model.journal import Column
from logtui.parsers.engine.rules import Parser
from logtui.parsers.engine.setup import Format
from logtui.query.query import Query
from logtui.reports import as_json
from logtui.sources.base import Inputs
from logtui.workers import sharing
from tests.support import SAMPLES, STRICT, Memory, catch_up, facts

EVERY_SOURCE_IS_BIG = """
from logtui.workers import sharing
sharing.MIN_SOURCE_BYTES = sharing.MIN_BYTES_PER_WORKER = 1
sharing.usable_cores = lambda: 2
"""


@pytest.fixture
def joined(monkeypatch):
    """Every source is worth a worker. This lists the names of those that one has folded."""
    monkeypatch.setattr(sharing, "MIN_SOURCE_BYTES", 1)
    monkeypatch.setattr(sharing, "MIN_BYTES_PER_WORKER", 1)
    monkeypatch.setattr(sharing, "usable_cores", lambda: 2)
    names, note = [], Folding._note_result

    def noting(folding, source, outcome):
        names.append(folding._lines.sources[source].name)
        note(folding, source, outcome)

    monkeypatch.setattr(Folding, "_note_result", noting)
    return names


def log_of(texts, setup=STRICT):
    sources = [Memory(text, f"job-{number}.log") for number, text in enumerate(texts)]
    for source in sources:
        source.ended = True
    return Log(Inputs("run", sources), setup)


def serial(texts, setup=STRICT):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sharing, "usable_cores", lambda: 1)
        return log_of(texts, setup).load()


def stored(log):
    """Every column and dict, found by its type, so that a new one cannot be forgotten."""
    found = {}
    for holder in (log.tree, log.tree.speakers):
        for name, value in vars(holder).items():
            if isinstance(value, Column):
                # ROOT's own cell means nothing.
                found[name] = np.trim_zeros(value.array[name == "_extents" :], "b").tolist()
            elif isinstance(value, dict | list) and not name.startswith("_"):
                found[name] = value
    return found


def report(log):
    return "".join(as_json.render(Query(log)))


def samples(count=6):
    return [path.read_bytes() for path in SAMPLES[:count]]


def damaged(text, rng):
    """A stretch of its lines, of which some are lost, and the last may be cut."""
    lines = text.splitlines(keepends=True)
    start = rng.choice((0, rng.randrange(len(lines))))
    kept = b"".join(line for line in lines[start:] if rng.random() > 0.03)
    return kept[: rng.randrange(len(kept) + 1)] if rng.random() < 0.5 else kept


def children():
    return [child for child in psutil.Process().children() if "LokyProcess" in str(child.cmdline())]


@pytest.mark.parametrize("seed", range(4))
def test_the_joined_tree_is_the_serial_one(joined, seed):
    rng = random.Random(seed)
    texts = [damaged(text, rng) if seed else text for text in samples(len(SAMPLES))]
    rng.shuffle(texts)
    log, expected = log_of(texts).load(), serial(texts)
    assert len(joined) == sum(map(bool, texts))
    assert facts(log) == facts(expected)
    assert stored(log) == stored(expected)
    assert report(log) == report(expected)
    assert not children()


def test_urgent_sources_land_first_and_change_nothing(joined):
    texts = samples(len(SAMPLES))
    log = log_of(texts)
    log.folding.urgent = set(range(1, len(texts), 2))
    catch_up(log)
    assert next(iter(log.folding.landed)) in log.folding.urgent
    assert len(log.folding.landed) == len(texts)
    assert log.folding.landed[0] == serial(texts[:1]).outcome
    assert facts(log) == facts(serial(texts))


def test_small_sources_are_folded_here_among_the_others(joined, monkeypatch):
    texts = samples()
    monkeypatch.setattr(sharing, "MIN_SOURCE_BYTES", sorted(map(len, texts))[3])
    assert facts(log_of(texts).load()) == facts(serial(texts))
    assert len(joined) == 3


def test_workers_read_the_users_own_formats(joined, tmp_path):
    (tmp_path / "own.toml").write_text(
        "version = 1\n[[failure]]\npattern = '^kiln cracked'\n[[ignore]]\npattern = 'on purpose'\n"
    )
    setup = load_setup(str(tmp_path / "own.toml"))
    texts = [b"firing\nkiln cracked\n", b"kiln cracked on purpose\n"]
    log = log_of(texts, setup).load()
    assert len(joined) == 2
    assert [failure.line for failure in log.outcome.failures] == [1]
    assert log.tree.is_ignored(2)


def test_a_parser_that_cannot_be_sent_is_run_here(joined):
    class Local(Parser):
        pass

    setup = STRICT._replace(formats=(Format(Local), *STRICT.formats))
    assert facts(log_of(samples(), setup).load()) == facts(serial(samples(), setup))
    assert not joined


@pytest.mark.parametrize("killed", [1, 2])
def test_a_worker_that_dies_costs_only_time(joined, killed):
    texts = samples(len(SAMPLES))
    log = log_of(texts)
    log.poll()
    while not joined:
        log.step()
    for worker in children()[:killed]:
        worker.kill()
    assert facts(catch_up(log)) == facts(serial(texts))
    assert len(joined) < len(texts)


def test_workers_that_cannot_start_cost_only_time(joined, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/no/such/python")
    assert facts(log_of(samples()).load()) == facts(serial(samples()))
    assert not joined


@pytest.mark.parametrize(
    ("megabytes", "cores", "workers"),
    [
        ([3, 3, 3], 8, 0),
        ([900], 8, 0),
        ([900, 1], 8, 0),
        ([0.01] * 10_000, 8, 0),
        ([17] * 60, 1, 0),
        ([17] * 60, 2, 2),
        ([17] * 3, 64, 3),
        ([17] * 60, 64, sharing.MAX_WORKERS),
    ],
)
def test_workers_start_only_where_they_save_time(monkeypatch, megabytes, cores, workers):
    monkeypatch.setattr(sharing, "usable_cores", lambda: cores)
    sources = {number: Memory() for number in range(len(megabytes))}
    for source, size in zip(sources.values(), megabytes, strict=True):
        source.size = int(size * 10**6)
    assert sharing.share_out(sources)[1] == workers


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "logs").mkdir()
    for number, text in enumerate(samples()):
        (tmp_path / "logs" / f"job-{number}.log").write_bytes(text)
    return tmp_path / "logs"


def test_read_leaves_no_thread_or_process(joined, folder):
    threads = set(threading.enumerate())
    logtui.read(folder)
    assert len(joined) == len(samples())
    assert set(threading.enumerate()) <= threads
    assert not children()


def test_a_script_needs_no_main_guard(folder, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"{EVERY_SOURCE_IS_BIG}import logtui, resource\nopen('runs', 'a').write('ran ')\n"
        "logtui.read('logs')\nprint(resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime > 0)"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True\n", "")
    assert (tmp_path / "runs").read_text() == "ran "


def test_no_module_is_imported_from_the_current_folder(folder, tmp_path):
    (tmp_path / "checkout").mkdir()
    (tmp_path / "checkout" / "signal.py").write_text("open('imported', 'w')")
    script = tmp_path / "script.py"
    script.write_text(f"{EVERY_SOURCE_IS_BIG}import logtui\nlogtui.read('../logs')")
    subprocess.run([sys.executable, script], cwd=tmp_path / "checkout", check=True)
    assert os.listdir(tmp_path / "checkout") == ["signal.py"]


def test_workers_die_with_logtui(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    program = (
        f"{EVERY_SOURCE_IS_BIG}import logtui, sys, time\nfrom logtui.workers.pool import Pool\n"
        "Pool.serve = lambda *_: (print(flush=True), time.sleep(60))\nlogtui.read(sys.argv[1])"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program, folder], stdout=subprocess.PIPE
    ) as parent:
        parent.stdout.readline()
        started = psutil.Process(parent.pid).children()
        workers = [child for child in started if "LokyProcess" in str(child.cmdline())]
        os.kill(parent.pid, signal.SIGKILL)
    assert len(workers) == 2
    deadline = time.monotonic() + 30
    while any(map(is_alive, started)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_alive, started))
    assert not list(tmp_path.glob("logtui-*"))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
