"""All the sources of one document, and the feeds that bring them."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from logtui.model.jobs import StatedJob
from logtui.model.lines import Source
from logtui.model.status import Verdict
from logtui.sources import limits
from logtui.sources.disk import Descriptors
from logtui.sources.errors import InputError
from logtui.sources.spool import Spool
from logtui.sources.waking import Waker

if TYPE_CHECKING:
    from concurrent.futures import Executor


class InMemory(Source):
    def __init__(self, name: str, job: StatedJob | None, data: bytes) -> None:
        self.name, self.job, self.size, self.ended = name, job, len(data), True
        self._data = data

    def read(self, offset: int, length: int) -> bytes:
        return self._data[offset : offset + length]


class Feed:
    """Something that the user named: a file, a folder, a pipe, a URL or a command."""

    busy = ""
    running = False
    finished = False  # it need not be polled again

    def poll(self) -> None:
        """Bring the inputs up to date."""

    def wait(self) -> None:
        """Return when `poll` will find the feed further on."""

    def send_signal(self, number: int) -> None:
        """To the command, if there is one, as a terminal would."""

    def stop(self) -> None:
        """End a command or a pipe. What has come can still be read. Any thread may call it."""

    def close(self) -> None:
        self.stop()


class Inputs:
    def __init__(
        self, title: str, sources: list[Source], live: bool = False, max_bytes: int = 0
    ) -> None:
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
        # The rest is for the feeds. See `open_inputs`.
        self.live, self.max_bytes = live, max_bytes
        self.room_for_copies = limits.MAX_COPIED_BYTES
        most_open = limits.MAX_OPEN_FOLLOWED_FILES if live else limits.MAX_OPEN_FILES
        self.descriptors, self.spool, self.waker = Descriptors(most_open), Spool(), Waker()
        self._feeds: list[Feed] = []
        self._unfinished: list[Feed] = []
        self._unpacker: Executor | None = None

    def tell(self, notice: str, lost: bool = False) -> None:
        self.notices.append(notice)
        self.partial |= lost

    def lose(self, notice: str) -> None:
        """Tell the user of input that is missing: cut off, too large or unreadable."""
        self.tell(notice, lost=True)

    def add(self, feed: Feed) -> None:
        self._feeds.append(feed)
        self._unfinished.append(feed)

    def in_turn(self, work: Callable[[], None]) -> None:
        """Do `work` on the one thread that unpacks files, after all that was asked for before."""
        from concurrent.futures import ThreadPoolExecutor

        self._unpacker = self._unpacker or ThreadPoolExecutor(1)
        self._unpacker.submit(work)

    def poll(self, in_order: bool = False) -> None:
        """Bring all the attributes, and those of the sources, up to date. Never blocks.

        `in_order` stops at the first slow feed, so that a report has its sources in order.
        """
        if not self._unfinished:
            return
        self.waker.reset()
        for feed in self._unfinished:
            if in_order and (feed.busy or feed.running):
                break
            feed.poll()
        self._unfinished = [feed for feed in self._unfinished if not feed.finished]
        self.busy = next((feed.busy for feed in self._unfinished if feed.busy), "")
        self.running = any(feed.running for feed in self._unfinished)

    def block(self) -> None:
        """Wait until nothing is `busy` or `running`, then poll. Raises InputError on failure."""
        while True:
            for feed in self._unfinished:
                feed.wait()
            self.poll()
            if self.error:
                raise InputError(self.error)
            if not (self._unfinished and (self.busy or self.running)):
                return

    async def changed(self) -> None:
        """Return when a poll may find something new."""
        await self.waker.woken()

    def send_signal(self, number: int) -> None:
        for feed in self._feeds:
            feed.send_signal(number)

    def stop(self) -> None:
        for feed in self._feeds:
            feed.stop()

    def close(self) -> None:
        """Stop threads and commands, and release files."""
        while self._feeds:
            self._feeds.pop().close()
        self._unfinished, self.busy, self.running = [], "", False
        if self._unpacker:
            self._unpacker.shutdown(wait=False, cancel_futures=True)
        self.waker.close()
        self.descriptors.close()
        self.spool.close()
