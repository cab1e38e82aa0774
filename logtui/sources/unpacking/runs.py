"""Reads a GitHub run's ZIP, or the folder that it was unpacked to, as a source for each job.

0_build.txt                 the whole job; long ago, -2147483648_build.txt
build/1_Set up job.txt      the same lines, a file to a step; newer runs may have none
build/10_Run tests.txt
build/system.txt            how a runner was found
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from logtui.model.jobs import JobStatus, StatedJob
from logtui.sources.base import Inputs
from logtui.sources.disk import DiskFile
from logtui.sources.errors import Unreadable
from logtui.sources.reader_thread import UNPACKING, ReaderThread
from logtui.sources.stream import pieces_of

# More than this before the first step is a step whose file is missing.
MAX_PREAMBLE_BYTES = 1024

_JOB_FILE = r"(-?\d{1,10})_([^/]+)\.txt"
_STEP_FILE = r"(.+)/(\d{1,9})_([^/]*)\.txt"
_STAMPED = rb"(?:\xef\xbb\xbf)?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z "
# How `system.txt` ends for a job whose `if:` kept it from running.
_SKIPPED = b"Result: false"


class Member(NamedTuple):
    name: str
    size: int
    read: Callable[[], Iterator[bytes]]
    file: DiskFile | None = None  # if the archive has been unpacked

    def head(self) -> bytes:
        return next(self.read(), b"")


class RunJob(NamedTuple):
    name: str
    parts: list[Member]  # one for the whole job, or one for each step, named after it
    in_steps: bool = False
    has_log: bool = True  # if not, its part is its `system.txt`

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts)

    def text(self) -> Iterator[bytes]:
        for part in self.parts:
            yield from _in_columns(self.name, part) if self.in_steps else part.read()


def find_jobs(members: list[Member]) -> tuple[list[RunJob], list[Member]]:
    """The jobs, each line of them once, and the members that are no part of any."""
    wholes: dict[str, list[Member]] = defaultdict(list)
    steps: dict[str, list[Member]] = defaultdict(list)
    systems, others = {}, []
    wrapper = _wrapper([member.name for member in members])
    for member in members:
        name = member.name.removeprefix(wrapper)
        if match := re.fullmatch(_JOB_FILE, name):
            wholes[match[2].strip()].append(member._replace(name=name))
        elif match := re.fullmatch(_STEP_FILE, name):
            steps[match[1].strip()].append(member._replace(name=match[3]))
        elif name.endswith("/system.txt"):
            systems[name.removesuffix("/system.txt").strip()] = member
        else:
            others.append(member)
    logged = wholes | steps
    jobs = [job for name in logged for job in _choose(name, wholes[name], steps[name])]
    jobs += [RunJob(name, [systems[name]], has_log=False) for name in systems if name not in logged]
    sample = next((part.head() for job in jobs for part in job.parts if part.size), b"")
    return (jobs, others) if re.match(_STAMPED, sample) else ([], members)


def read_jobs(reader: ReaderThread, jobs: list[RunJob]) -> None:
    for job in jobs:
        if job.has_log and not job.in_steps and (file := job.parts[0].file):
            file.name, file.job = job.name, StatedJob()
            reader.add_source(file)
            continue
        source = reader.new_source(job.name)
        source.job = StatedJob()
        try:
            if not job.has_log:
                source.job = _without_a_log(reader, job)
            for piece in job.text():
                reader.write(source, piece)
        except Unreadable as error:
            reader.lose(f"{reader.name}: {job.name}: {error}")


def read_unpacked_run(inputs: Inputs, root: str, paths: list[str]) -> bool:
    """Read a folder as a run's ZIP, if that is what it was: its files repeat one another."""

    def content(path: str) -> Iterator[bytes]:
        with open(path, "rb") as file:
            yield from pieces_of(file)

    def member(file: DiskFile) -> Member:
        name = os.path.relpath(file.path, root).replace(os.sep, "/")
        return Member(name, file.size, partial(content, file.path), file)

    try:
        jobs, others = find_jobs([member(inputs.descriptors.open(path)) for path in paths])
    except OSError:
        return False
    if not jobs or others:
        return False
    reader = ReaderThread(inputs, root, UNPACKING)
    reader.start(partial(read_jobs, reader, jobs))
    return True


def _choose(name: str, wholes: list[Member], steps: list[Member]) -> list[RunJob]:
    """Steps have their real names, so they are preferred unless some are missing."""
    wholes = [whole for whole in wholes if not whole.name.startswith("-")] or wholes
    by_steps = RunJob(name, steps, in_steps=True)
    if not wholes:
        return [by_steps]
    if steps and len(wholes) == 1 and _size_from(steps[0], wholes[0]) <= by_steps.size:
        return [by_steps]
    return [RunJob(name, [whole]) for whole in wholes]


def _size_from(first_step: Member, whole: Member) -> int:
    """A job's own file may open with a few lines about its runner, which no step has."""
    first_line = re.sub(_STAMPED, b"", first_step.head().partition(b"\n")[0])
    head = whole.head()[:MAX_PREAMBLE_BYTES]
    preamble = head.rfind(b"\n", 0, max(head.find(first_line), 0)) + 1
    return whole.size - preamble


def _wrapper(names: list[str]) -> str:
    """The folder around everything, in a run that was unpacked and packed again."""
    top = names[0].partition("/")[0] + "/" if names else ""
    inside = all(name.startswith(top) for name in names)
    return top if inside and any(name.count("/") > 1 for name in names) else ""


def _without_a_log(reader: ReaderThread, job: RunJob) -> StatedJob:
    if job.parts[0].head().rstrip().endswith(_SKIPPED):
        return StatedJob(JobStatus.SKIPPED)
    reader.lose(f"{reader.name} has no log of the job {job.name}; try the run's URL")
    return StatedJob(missing="The archive has no log of this job.")


def _in_columns(job: str, step: Member) -> Iterator[bytes]:
    """A step's lines as `gh run view --log` prints them: job, tab, step, tab, line."""
    columns = (" ".join(column.split()) for column in (job, step.name))
    prefix = lead = "".join(f"{column}\t" for column in columns).encode(errors="replace")
    for piece in step.read():
        body = piece.removesuffix(b"\n")
        yield lead + body.replace(b"\n", b"\n" + prefix) + piece[len(body) :]
        lead = prefix if piece.endswith(b"\n") else b""
    if not lead:
        yield b"\n"
