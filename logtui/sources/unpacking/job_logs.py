"""Turns the files of a run's ZIP into a source for each job."""

from collections.abc import Iterator

from logtui.model.jobs import JobStatus, StatedJob
from logtui.sources.disk import InPlace
from logtui.sources.errors import Unreadable
from logtui.sources.reader_thread import ReaderThread
from logtui.sources.unpacking.run_layout import Member, RunJob

# How `system.txt` ends for a job whose `if:` kept it from running.
_SKIPPED = b"Result: false"


def read_jobs(reader: ReaderThread, jobs: list[RunJob]) -> None:
    for job in jobs:
        if job.has_log and job.whole and job.whole.file:
            source = InPlace(job.whole.file)
            source.name, source.job = job.name, StatedJob()
            reader.add_source(source)
        else:
            _copy(reader, job)


def text_of(job: RunJob, name: str) -> Iterator[bytes]:
    return job.whole.read() if job.whole else _in_columns(name, job.steps)


def _copy(reader: ReaderThread, job: RunJob) -> None:
    source = reader.new_source(job.name)
    source.job = StatedJob()
    try:
        if not job.has_log:
            source.job = _without_a_log(reader, job)
        for piece in text_of(job, job.name):
            reader.write(source, piece)
    except Unreadable as error:
        reader.lose(f"{reader.name}: {job.name}: {error}")


def _without_a_log(reader: ReaderThread, job: RunJob) -> StatedJob:
    if next(text_of(job, job.name), b"").rstrip().endswith(_SKIPPED):
        return StatedJob(JobStatus.SKIPPED)
    reader.lose(f"{reader.name} has no log of the job {job.name}; try the run's URL")
    return StatedJob(missing="The archive has no log of this job.")


def _in_columns(job: str, steps: list[tuple[str, Member]]) -> Iterator[bytes]:
    """The steps' lines as `gh run view --log` prints them: job, tab, step, tab, line."""
    for step, member in steps:
        columns = (" ".join(column.split()) for column in (job, step))
        prefix = "".join(f"{column}\t" for column in columns).encode(errors="replace")
        lead = prefix
        for piece in member.read():
            body = piece.removesuffix(b"\n")
            yield lead + body.replace(b"\n", b"\n" + prefix) + piece[len(body) :]
            lead = prefix if piece.endswith(b"\n") else b""
        if not lead:
            yield b"\n"
