import asyncio
import gzip
import os
import random

import pytest

from logtui.loading.log import Log
from logtui.sources import limits, waking
from logtui.sources.following import followed_paths, followed_text
from logtui.sources.following import follower as following
from tests.sources.helpers import PATIENCE_SECONDS, append, named, numbered, texts, until, write
from tests.support import SAMPLES, STRICT, catch_up, cut, facts, load

KEPT = "what was read before is kept"


@pytest.fixture
def job(opened):
    return opened(write("job.log", b"old one\nold two\n"), live=True)


def test_appended_bytes_appear_only_at_a_poll(job):
    append("job.log", b"new")
    assert job.sources[0].size == 16
    assert texts(job) == [b"old one\nold two\nnew"]
    assert (job.notices, job.sources[0].ended, job.running) == ([], False, False)


@pytest.mark.parametrize("new", [b"", b"new\n", b"new one\nnew two\nand longer than before\n"])
def test_truncation_keeps_what_was_read(job, new):
    write("job.log", new)
    assert texts(job) == [b"old one\nold two\n", new]
    assert (job.notices, job.generation) == ([f"job.log was truncated; {KEPT}"], 0)
    assert [source.ended for source in job.sources] == [True, False]


def test_regrowth_is_seen_behind_the_same_beginning(opened):
    job = opened(write("job.log", numbered(500) + b"passed\n"), live=True)
    write("job.log", numbered(500) + b"failed\nat length\n")
    assert texts(job) == [numbered(500) + b"passed\n", numbered(500) + b"failed\nat length\n"]


def test_a_file_too_large_to_keep_is_read_anew_after_truncation(opened, monkeypatch):
    monkeypatch.setattr(limits, "MAX_COPIED_BYTES", 100)
    job = opened(write("job.log", b"first\n"), live=True)
    append("job.log", numbered(200))
    log = catch_up(Log(job, STRICT))
    assert texts(job) == [b"first\n" + numbered(200)]
    write("job.log", numbered(300))
    assert (len(catch_up(log).lines), texts(job), job.generation) == (300, [numbered(300)], 1)
    assert job.notices == ["job.log was truncated; it was too large to keep, so it is read anew"]


def test_truncation_under_a_writer_that_keeps_its_offset_leaves_no_nuls(job):
    with open("job.log", "r+b", buffering=0) as writer:
        writer.seek(0, os.SEEK_END)
        os.truncate("job.log", 0)
        writer.write(b"new\n")
    assert texts(job) == [b"old one\nold two\n", b"new\n"]


def test_rotation_adds_a_source_and_late_writes_reach_the_old_one(job):
    append("job.log", b"unseen\n")
    os.rename("job.log", "job.log.1")
    write("job.log", b"new\n")
    assert texts(job) == [b"old one\nold two\nunseen\n", b"new\n"]
    append("job.log.1", b"late\n")
    append("job.log", b"newer\n")
    assert texts(job) == [b"old one\nold two\nunseen\nlate\n", b"new\nnewer\n"]
    assert job.notices == [f"job.log was rotated; {KEPT}"]


def test_a_deleted_file_stays_and_its_successor_is_read(job):
    with open("job.log", "ab", buffering=0) as writer:
        os.remove("job.log")
        job.poll()
        writer.write(b"late\n")
    write("job.log", b"new\n")
    assert texts(job) == [b"old one\nold two\nlate\n", b"new\n"]
    assert job.notices == [f"job.log was deleted; {KEPT}", "job.log has appeared"]


def test_a_longer_copy_put_in_its_place_is_the_same_log(job):
    os.replace(write("copy", b"old one\nold two\nmore\n"), "job.log")
    assert (texts(job), job.notices) == ([b"old one\nold two\nmore\n"], [])
    os.replace(write("copy", b"other\n"), "job.log")
    assert texts(job) == [b"old one\nold two\nmore\n", b"other\n"]
    assert job.notices == [f"job.log was replaced; {KEPT}"]


@pytest.mark.parametrize("target", ["out/job.log", "out"])
def test_a_file_or_folder_is_waited_for(opened, target):
    job = opened(target, live=True, wait=True)
    assert (texts(job), job.notices) == ([], [f"waiting for {target} to appear"])
    write("out/job.log", b"here\n")
    job.poll()
    assert named(job) == [("out/job.log", b"here\n")]


def test_new_files_in_a_folder_are_read_once_and_rotated_ones_not_again(opened):
    write("logs/a.log", b"a\n")
    job = opened("logs", live=True)
    write("logs/node2/b.log", b"b\n")
    write("logs/model.pt", random.Random(0).randbytes(999))
    job.poll()
    os.rename("logs/a.log", "logs/a.log.1")
    write("logs/a.log", b"a again\n")
    append("logs/a.log.1", b"late\n")
    assert [text for text in texts(job) if text] == [b"a\nlate\n", b"b\n", b"a again\n"]
    assert job.notices == [
        "skipped 1 binary file: logs/model.pt",
        "new file: logs/node2/b.log",
        f"logs/a.log was rotated; {KEPT}",
    ]


def test_an_archive_that_appears_is_read_when_it_stops_growing(opened, monkeypatch):
    monkeypatch.setattr(followed_paths, "ARCHIVE_QUIET_SECONDS", 0)
    job = opened("job.log.gz", live=True, wait=True)
    for piece in cut(gzip.compress(numbered(100)), 4, seed=0):
        append("job.log.gz", piece)
        job.poll()
    until(lambda: b"".join(texts(job)) == numbered(100))


def test_utf_16_is_followed_from_its_first_byte(opened):
    job = opened(write("job.log", b""), live=True)
    for byte in "é one\n𝄞 two\n".encode("utf-16"):
        append("job.log", bytes([byte]))
        job.poll()
    assert texts(job) == ["é one\n𝄞 two\n".encode()]


def test_a_large_file_in_another_form_is_restored_over_several_polls(opened, monkeypatch):
    monkeypatch.setattr(followed_text, "RESTORED_PER_POLL", 10_001)
    job = opened(write("job.log", numbered(5000).decode().encode("utf-16")), live=True)
    assert job.busy.startswith("reading ")
    job.block()
    assert (texts(job), job.busy) == ([numbered(5000)], "")


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_log_written_in_random_pieces_ends_with_the_same_tree(opened, sample):
    log = Log(opened(write("job.log", b""), live=True), STRICT)
    for piece in cut(sample.read_bytes(), 12, seed=4):
        append("job.log", piece)
        catch_up(log)
    assert facts(log) == facts(load(sample.read_bytes()))


@pytest.mark.parametrize("target", ["logs/job.log", "logs"])
async def test_a_file_event_wakes_the_viewer_without_polling(opened, monkeypatch, target):
    monkeypatch.setattr(waking, "POLL_SECONDS", 1000)
    monkeypatch.delenv("WATCHFILES_FORCE_POLLING", raising=False)
    write("logs/job.log", b"")
    changed = asyncio.create_task(opened(target, live=True).changed())
    await asyncio.sleep(0.05)
    assert not changed.done()
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not changed.done():  # the watcher takes a moment to start
            append("logs/job.log", b"more\n")
            await asyncio.sleep(0.02)


async def test_polling_wakes_the_viewer_without_events(job, monkeypatch):
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")
    append("job.log", b"from another host\n")
    await asyncio.wait_for(job.changed(), PATIENCE_SECONDS)
    assert texts(job)[0].endswith(b"from another host\n")


@pytest.fixture
def looks(monkeypatch):
    """The paths that have been looked at."""
    paths, look = [], followed_paths.FollowedPaths.look

    def noting(self, path, status):
        paths.append(path)
        return look(self, path, status)

    monkeypatch.setattr(followed_paths.FollowedPaths, "look", noting)
    return paths


async def polling_until(inputs, condition, meanwhile=lambda: None):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not condition():
            meanwhile()
            await inputs.changed()
            inputs.poll()


@pytest.mark.parametrize("target", ["logs", "./logs/", "files"])
async def test_an_event_among_many_files_has_few_looked_at(opened, monkeypatch, looks, target):
    monkeypatch.delenv("WATCHFILES_FORCE_POLLING", raising=False)
    monkeypatch.setattr(following.Follower, "_sweep_on", lambda self: None)
    paths = [write(f"logs/node{rank % 2}/rank{rank}.log", b"") for rank in range(300)]
    inputs = opened(*(paths if target == "files" else [target]), live=True)
    looks.clear()
    await polling_until(inputs, lambda: inputs.sources[0].size, lambda: append(paths[0], b"x\n"))
    assert len(set(looks)) <= following.MAX_REOPENED_FILES + 1
    if target != "files":
        write("logs/node9/deep/rank300.log", b"new\n")
        await polling_until(inputs, lambda: inputs.sources[-1].size)
        assert named(inputs)[-1] == ("logs/node9/deep/rank300.log", b"new\n")


async def test_without_events_a_sweep_finds_changes_in_slices(opened, monkeypatch, looks):
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")
    monkeypatch.setattr(following, "SLICE_SECONDS", 0)
    paths = [write(f"logs/rank{rank}.log", b"") for rank in range(100)]
    inputs = opened("logs", live=True)
    await inputs.changed()
    append(paths[50], b"from another host\n")
    write("logs/rank100.log", b"new\n")
    looks.clear()
    inputs.poll()
    assert len(looks) <= following.MAX_REOPENED_FILES + 1
    await polling_until(inputs, lambda: sum(source.size > 0 for source in inputs.sources) == 2)


async def test_a_folder_that_goes_is_told_once(opened, monkeypatch):
    monkeypatch.setattr(following, "SLICE_SECONDS", 0)
    for rank in range(100):
        write(f"logs/rank{rank}.log", b"text\n")
    inputs = opened("logs", live=True)
    await inputs.changed()
    os.rename("logs", "elsewhere")
    await polling_until(inputs, lambda: inputs.notices)
    assert inputs.notices[0].endswith(" and 99 more were renamed, and will still be read")


def test_an_unreadable_folder_that_appears_is_lost_input(opened, monkeypatch):
    def deny(path, scandir=os.scandir):
        if path == "logs/node2":
            raise PermissionError
        return scandir(path)

    write("logs/a.log", b"a\n")
    job = opened("logs", live=True)
    write("logs/node2/b.log", b"b\n")
    monkeypatch.setattr(os, "scandir", deny)
    assert (texts(job), job.partial) == ([b"a\n"], True)
    assert job.notices == ["skipped 1 unreadable file: logs/node2"]
