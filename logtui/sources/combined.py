"""The `Inputs` that `open_inputs` returns: any mix of feeds, each of which brings sources."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

from logtui.sources.base import InputError, Inputs, Source
from logtui.sources.disk import Descriptors
from logtui.sources.limits import MAX_COPIED_BYTES, MAX_OPEN_FILES, MAX_OPEN_FOLLOWED_FILES
from logtui.sources.spool import Spool
from logtui.sources.waking import Waker

if TYPE_CHECKING:
    from concurrent.futures import Executor


class Feed(ABC):
    """Something that the user named: a file, a folder, a pipe, a URL or a command."""

    busy = ""
    running = False
    finished = False  # it need not be polled again

    @abstractmethod
    def poll(self) -> None:
        """Bring the document up to date."""

    def wait(self) -> None:  # noqa: B027
        """Return when `poll` will find the feed further on."""

    def send_signal(self, number: int) -> None:  # noqa: B027
        """See `Inputs.send_signal`."""

    def stop(self) -> None:  # noqa: B027
        """See `Inputs.stop`."""

    def close(self) -> None:  # noqa: B027
        """Stop whatever is still at work."""


class Ready(Feed):
    """A finished file. As a feed, it is added after the archives that were named before it."""

    def __init__(self, document: "CombinedInputs", source: Source) -> None:
        self._document, self._source = document, source

    def poll(self) -> None:
        self._document.sources.append(self._source)
        self.finished = True


class CombinedInputs(Inputs):
    def __init__(self, title: str, live: bool, max_bytes: int) -> None:
        super().__init__(title, [])
        self.live = live
        self.max_bytes = max_bytes
        self.room_for_copies = MAX_COPIED_BYTES
        self.descriptors = Descriptors(MAX_OPEN_FOLLOWED_FILES if live else MAX_OPEN_FILES)
        self.spool = Spool()
        self.waker = Waker()
        self._feeds: list[Feed] = []
        self._unfinished: list[Feed] = []
        self._unpacker: Executor | None = None

    def add(self, feed: Feed) -> None:
        self._feeds.append(feed)
        self._unfinished.append(feed)

    def in_turn(self, work: Callable[[], None]) -> None:
        """Do `work` on the one thread that unpacks files, after all that was asked for before."""
        from concurrent.futures import ThreadPoolExecutor

        self._unpacker = self._unpacker or ThreadPoolExecutor(1)
        self._unpacker.submit(work)

    def replace(self, old: Source, new: Source | None) -> None:
        index = self.sources.index(old)
        self.sources[index : index + 1] = [new] if new else []
        self.generation += 1

    def begin(self) -> None:
        """Poll the feeds up to the first slow one, so that a report has its sources in order."""
        for feed in self._unfinished:
            if feed.busy or feed.running:
                break
            feed.poll()
        self._sum_up()

    def poll(self) -> None:
        self.waker.reset()
        for feed in self._unfinished:
            feed.poll()
        self._sum_up()

    def block(self) -> None:
        while True:
            for feed in self._unfinished:
                feed.wait()
            self.poll()
            if self.error:
                raise InputError(self.error)
            if not (self.busy or self.running):
                return

    async def changed(self) -> None:
        await self.waker.woken()

    def send_signal(self, number: int) -> None:
        for feed in self._feeds:
            feed.send_signal(number)

    def stop(self) -> None:
        for feed in self._feeds:
            feed.stop()

    def close(self) -> None:
        while self._feeds:
            self._feeds.pop().close()
        self._unfinished = []
        self._sum_up()
        if self._unpacker:
            self._unpacker.shutdown(wait=False, cancel_futures=True)
        self.waker.close()
        self.descriptors.close()
        self.spool.close()

    def _sum_up(self) -> None:
        self._unfinished = [feed for feed in self._unfinished if not feed.finished]
        self.busy = next((feed.busy for feed in self._unfinished if feed.busy), "")
        self.running = any(feed.running for feed in self._unfinished)
