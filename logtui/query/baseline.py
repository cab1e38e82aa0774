"""The other log of `--against`, and the shapes of its lines."""

from collections.abc import Iterable

from logtui.log import Log
from logtui.query.marks import Marks
from logtui.query.shapes import shapes_of


class Baseline:
    def __init__(self, log: Log) -> None:
        self.log = log
        log.poll()
        self._shapes = set(shapes_of(b"\n"))  # a blank line is never news
        self._pass = Marks(log, self._learn)

    @property
    def ready(self) -> bool:
        return self.log.settled and not self._arriving and self._pass.done

    @property
    def has_work(self) -> bool:
        """False when ready, and also while waiting for a download."""
        return not (self.log.folded if self._arriving else self.ready)

    @property
    def _arriving(self) -> bool:
        return bool(self.log.inputs.busy or self.log.inputs.running)

    def step(self) -> None:
        if not self.log.settled:
            self.log.step()
        else:
            self._pass.step()

    def new_lines(self, data: bytes) -> list[int]:
        """Which of these whole raw lines have a shape that the other log lacks."""
        return [index for index, shape in enumerate(shapes_of(data)) if shape not in self._shapes]

    def _learn(self, data: bytes) -> Iterable[int]:
        self._shapes.update(shapes_of(data))
        return ()
