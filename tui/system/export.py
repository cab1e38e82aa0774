"""Getting text out of the viewer: the text of rows, the system clipboard, and files."""

import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from itertools import compress
from pathlib import Path

from logtui.model.lines import Block, Lines
from logtui.query.filtering.conditions import Mask
from logtui.query.query import Query
from logtui.query.rows.outline import ALL_OPEN, FoldState, Outline
from logtui.query.rows.row import Row, What
from logtui.query.secrets.masking import Secrets
from logtui.query.times.time_order import TimeOrder
from logtui.query.wording import plural
from logtui.sources.disk import identity

# Terminals drop much longer OSC 52 sequences, and gathering more would hold up the keys.
MAX_COPIED_CHARACTERS = 1_000_000
MAX_COPIED_LINES = 20_000
_CLIPBOARD_SECONDS = 5


def lines_of(outline: Outline, first: Row, last: Row) -> tuple[list[int], str]:
    """The lines from one row to the end of another, folded or not; and words for how many."""
    first, last = sorted((first, last), key=outline.position)
    whole = Outline(outline.query, FoldState(ALL_OPEN), outline.flat, outline.order)
    first = Row(What.GROUP, first.id) if first.what is What.BUNDLE else first
    if last.what is What.BUNDLE:
        last = Row(What.GROUP, int(outline.members(last)[-1]))
    elif fold := outline.closed_fold(last):
        last = next(filter(outline.exists, (Row(What.LINE, n) for n in reversed(fold.lines))))
    lines: list[int] = []
    size = 0
    stop = whole.after(last)
    at: Row | None = first
    while at and at != stop:
        if at.what is What.LINE:
            if size > MAX_COPIED_CHARACTERS or len(lines) == MAX_COPIED_LINES:
                break
            lines.append(at.id)
            size += len(outline.tree.lines.text(at.id)) + 1
        at = whole.step(at)
    amount = plural(len(lines), "line")
    if at != stop or size > MAX_COPIED_CHARACTERS:
        amount = f"only the start ({amount}); S saves any amount"
    return lines, amount


def text_of(lines: list[int], secrets: Secrets) -> str:
    text = "\n".join(secrets.line(line, whole=True) for line in lines)
    return (f"{text}\n" if len(lines) > 1 else text)[:MAX_COPIED_CHARACTERS]


def to_system_clipboard(text: str) -> None:
    """For terminals that ignore OSC 52. It is quiet where there is no clipboard."""
    programs = [
        (["pbcopy"], sys.platform == "darwin"),
        (["wl-copy"], "WAYLAND_DISPLAY" in os.environ),
        (["xclip", "-selection", "clipboard"], "DISPLAY" in os.environ),
        (["xsel", "--clipboard", "--input"], "DISPLAY" in os.environ),
        (["clip.exe"], True),
    ]
    program = next((words for words, fits in programs if fits and shutil.which(words[0])), None)
    if program:
        data = text.encode("utf-16" if program == ["clip.exe"] else "utf-8", "replace")
        threading.Thread(target=_feed, args=(program, data), daemon=True).start()


def _feed(program: list[str], data: bytes) -> None:
    with suppress(OSError, subprocess.SubprocessError):
        quiet = subprocess.DEVNULL
        subprocess.run(program, input=data, stdout=quiet, stderr=quiet, timeout=_CLIPBOARD_SECONDS)


def is_among(path: str, others: Iterable[str | os.stat_result]) -> bool:
    """Whether a file is one of them, or lies in one that is a folder."""
    try:
        real = Path(path).resolve()
        places = {identity(place.stat()) for place in (real, *real.parents)}
    except (OSError, RuntimeError):  # the second is for a loop of links
        return False
    for other in others:
        with suppress(OSError, ValueError):
            if identity(os.stat(other) if isinstance(other, str) else other) in places:
                return True
    return False


def saving(
    current: Callable[[], Query], path: str, replace: bool, order: TimeOrder | None = None
) -> Iterator[str]:
    """Write the lines that pass the filter, byte for byte. Each step says how far it is.

    The query is asked for at the first step, by when the filter has been worked out.
    """
    query, count, unended = current(), 0, False
    shown = query.selection.lines if query.selection else None
    batches = _by_time(order, shown) if order else _in_file_order(query.log.lines, shown)
    try:
        with open(path, "wb" if replace else "xb") as file:
            for batch in batches:
                for raw in batch:
                    file.write(b"\n" + raw if unended else raw)
                    unended = not raw.endswith(b"\n")  # a source's last line may have no newline
                count += len(batch)
                yield f"saving: {plural(count, 'line')}"
    except OSError as error:
        yield f"cannot save {path}: {error.strerror}"
    else:
        gone = "; some were gone, and say so" if query.log.lines.gone else ""
        yield f"saved {plural(count, 'line')} to {path}{gone}"


def _in_file_order(lines: Lines, shown: Mask | None) -> Iterator[list[bytes]]:
    for block in sorted(lines.blocks, key=lambda block: (block.source, block.offset)):
        if shown is None:
            yield _own_bytes(lines, block)
        elif (wanted := shown[block.first : block.stop]).any():
            yield list(compress(_own_bytes(lines, block), wanted))


def _by_time(order: TimeOrder, shown: Mask | None) -> Iterator[list[bytes]]:
    for batch in order.read(shown, partial(_own_bytes, order.lines)):
        yield [raw for _, _, raw in batch]


def _own_bytes(lines: Lines, block: Block) -> list[bytes]:
    """A block's lines, each with its own ending. `Lines` would abridge a progress bar."""
    raws = BytesIO(lines.sources[block.source].read(block.offset, block.length)).readlines()
    if len(raws) == block.size and sum(map(len, raws)) == block.length:
        return raws
    return [raw + b"\n" for raw in lines.raws(block.first, block.stop)]  # the file has changed
