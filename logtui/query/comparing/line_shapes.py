"""The shapes of many raw lines, as numbers."""

from collections.abc import Callable

from logtui.parsers.text.envelope import clean
from logtui.parsers.text.likeness import shape


class LineShapes:
    """Shapes are slow to work out, so lines that differ only in their digits share one."""

    def __init__(self, text_of: Callable[[bytes], str] = clean) -> None:
        self._text_of = text_of
        self._known: dict[int, int] = {}

    def of(self, data: bytes) -> list[int]:
        """One for each of these whole lines."""
        keys = list(map(hash, data.translate(None, b"0123456789").split(b"\n")[:-1]))
        if new := set(keys).difference(self._known):
            raws = dict(zip(keys, data.split(b"\n"), strict=False))
            self._known |= {key: hash(shape(self._text_of(raws[key])).strip()) for key in new}
        return list(map(self._known.__getitem__, keys))
