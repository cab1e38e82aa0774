"""A feed whose reading is done by a thread, which hands over sources through the spool."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from logtui.model.lines import Source
from logtui.sources.base import Feed, Inputs
from logtui.sources.errors import InputError, Stopped, cause_of
from logtui.sources.limits import MAX_FILES, readable_size
from logtui.sources.spool import Spooled

UNPACKING = "unpacking"


class ReaderThread(Feed):
    def __init__(
        self, inputs: Inputs, name: str, activity: str = "", required: bool = True
    ) -> None:
        """`activity` is what `busy` says at first. Without one, it is `running` instead."""
        self.inputs, self.name = inputs, name
        self.activity = self.busy = activity
        self.running = not activity
        self.closed = False
        self.stopped = threading.Event()  # a pipe is to end here, as if its writer had closed it
        self._required = required  # finding nothing to read is an error, not just a notice
        self._sizes: Counter[str] = Counter()
        self._members = 0
        self._sources: list[Spooled] = []
        self._growing: list[Spooled] = []
        self._handed_over: deque[Callable[[], None]] = deque()  # what the next poll is to do
        self._error = ""
        self._done = threading.Event()

    def start(self, work: Callable[[], None]) -> None:
        self.inputs.add(self)
        if self.activity == UNPACKING:
            self.inputs.in_turn(lambda: self._run(work))
        else:
            threading.Thread(target=self._run, args=[work], daemon=True).start()

    def poll(self) -> None:
        inputs, done = self.inputs, self._done.is_set()
        while self._handed_over:
            self._handed_over.popleft()()
        for source in self._growing:
            source.publish()
        self._growing[:] = [source for source in self._growing if not source.ended]
        self.busy = "" if done or self.running else self.activity
        if done:
            inputs.error = inputs.error or self._error
            self.running, self.finished = False, True

    def wait(self) -> None:
        while not self._done.wait(0.2):  # on Windows, only a timed wait lets Ctrl+C through
            pass

    def stop(self) -> None:
        self.stopped.set()

    def close(self) -> None:
        self.closed = True
        self.stopped.set()

    # The rest is for the thread.

    def new_source(self, name: str) -> Spooled:
        if self._sources:
            self._sources[-1].complete = True
        self.add_source(Spooled(self.inputs.spool, name))
        return self._sources[-1]

    def add_source(self, source: Source) -> None:
        """Unlike `new_source`, this does not mark the previous source as complete."""
        if isinstance(source, Spooled):
            self._sources.append(source)
            self._handed_over.append(partial(self._growing.append, source))
        self._handed_over.append(partial(self.inputs.sources.append, source))

    def write(self, source: Spooled, data: bytes) -> None:
        self.check()
        if data:
            source.append(data)
            self.inputs.waker.wake()

    def tell(self, notice: str, lost: bool = False) -> None:
        self._handed_over.append(partial(self.inputs.tell, notice, lost))
        self.inputs.waker.wake()

    def lose(self, notice: str) -> None:
        self.tell(notice, lost=True)

    def check(self) -> None:
        if self.closed:
            raise Stopped

    def refuse_over_limit(self, size: int) -> None:
        if size > self.inputs.max_bytes:
            limit = readable_size(self.inputs.max_bytes)
            raise InputError(f"expands to more than {limit}; raise the limit with --max-size")

    def counted(self, pieces: Iterable[bytes], activity: str = UNPACKING) -> Iterator[bytes]:
        """What is unpacked and what is downloaded may each come to the limit."""
        for piece in pieces:
            self.check()
            self._sizes[activity] += len(piece)
            self.refuse_over_limit(self._sizes[activity])
            if self.activity.startswith(UNPACKING):
                self.activity = f"{UNPACKING} {readable_size(self._sizes[UNPACKING])}"
            yield piece

    def count_members(self, count: int) -> None:
        self._members += count
        if self._members > MAX_FILES:
            raise InputError(f"has more than {MAX_FILES:,} members")

    def fail(self, reason: object) -> None:
        """What was read stays, with a notice. Having read nothing is an error."""
        if kept := sum(source.written for source in self._sources):
            self.lose(f"{self.name}: {reason}; only the first {readable_size(kept)} are shown")
        else:
            self.lose(f"{self.name}: {reason}")
            self._error = f"{self.name}: {reason}" if self._required else ""

    def _run(self, work: Callable[[], None]) -> None:
        try:
            self.check()
            work()
        except Stopped:
            pass
        except Exception as error:
            self.fail(cause_of(error))
        finally:
            for source in self._sources:
                source.complete = True
            self._done.set()
            self.inputs.waker.wake()
