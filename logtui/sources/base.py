"""The two things that the rest of logtui knows about input: a source, and a set of them."""

from abc import ABC, abstractmethod

from logtui.model.jobs import StatedJob
from logtui.model.status import Verdict


class InputError(Exception):
    """Input that cannot be read. The message is one line that names the cause."""


class Source(ABC):
    """One log's bytes. They only ever grow, and only during `Inputs.poll`."""

    name: str
    size: int = 0  # bytes that can be read now
    ended: bool = False  # no more will come, so an unterminated last line is final
    superseded: bool = False  # its job has been run again into the same file; it has ended
    job: StatedJob | None = None  # where it is known to be the log of one job of a run

    @abstractmethod
    def read(self, offset: int, length: int) -> bytes:
        """Never raises: bytes that have been lost come back short."""


class InMemory(Source):
    def __init__(self, name: str, job: StatedJob | None, data: bytes) -> None:
        self.name, self.job, self.size, self.ended = name, job, len(data), True
        self._data = data

    def read(self, offset: int, length: int) -> bytes:
        return self._data[offset : offset + length]


class Inputs:
    """All the sources of one document. This base class serves sources that never change."""

    def __init__(self, title: str, sources: list[Source]) -> None:
        self.title = title
        self.sources = sources  # only appended to, until `generation` changes
        self.generation = 0  # goes up when bytes already read are gone, and all must be reread
        self.notices: list[str] = []  # what the user should be told; only appended to
        self.busy = ""  # while a known amount is still to come: "downloading 3.2 MB"
        self.running = False  # a pipe or command is still open, and may write at any time
        self.exit_status: int | None = None  # of `-- COMMAND`, once it has ended
        self.error = ""  # why something named could not be read at all; it is a notice too
        self.partial = False  # some input was lost, so the log cannot be said to have passed
        self.last_written: float | None = None  # of the files that are followed, by `time.time`
        self.output_paused = False  # the job is queued, or its log comes only when it ends
        self.tells_ending = False  # when `running` is over, so is the job, though files may remain
        self.stated_verdict: Verdict | None = None  # known from outside the text, as from Slurm
        self.may_have_failed = False  # set by the reader; a rewritten file then keeps counting

    def lose(self, notice: str) -> None:
        """Tell the user of input that is missing: cut off, too large or unreadable."""
        self.notices.append(notice)
        self.partial = True

    def poll(self) -> None:
        """Bring all the attributes, and those of the sources, up to date. Never blocks."""

    def block(self) -> None:
        """Wait until nothing is `busy` or `running`, then poll. Raises InputError on failure."""
        self.poll()

    async def changed(self) -> None:
        """Return when a poll may find something new."""
        import asyncio

        await asyncio.sleep(0.25)

    def send_signal(self, number: int) -> None:
        """To the command, if there is one, as a terminal would."""

    def stop(self) -> None:
        """End commands and pipes. What has come can still be read. Any thread may call it."""

    def close(self) -> None:
        """Stop threads and commands, and release files."""
