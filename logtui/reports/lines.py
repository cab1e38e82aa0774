"""`--lines`: the displayed text of the lines that pass the filters, in file order."""

from collections.abc import Iterator

from logtui.parsers.text.envelope import plain
from logtui.query.query import Query
from logtui.query.times.time_order import TimeOrder


def render(query: Query, numbered: bool = False, by_time: bool = False) -> Iterator[str]:
    several = len(query.log.lines.sources) > 1
    if by_time and several:
        yield from _by_time(query, numbered)
        return
    lines, selection = query.log.lines, query.selection
    for block in sorted(lines.blocks, key=lambda block: (block.source, block.offset)):
        if selection is None:
            indexes, texts = list(range(block.size)), list(lines.texts(block.first, block.stop))
        elif indexes := selection.lines[block.first : block.stop].nonzero()[0].tolist():
            raws = list(lines.raws(block.first, block.stop))
            texts = [lines.clean(raws[at]) for at in indexes]
        else:
            continue
        if numbered:
            source, first = query.place(block.first)
            lead = f"{source}:" if several else ""
            texts = [f"{lead}{first + at}:{text}" for at, text in zip(indexes, texts, strict=False)]
        yield "\n".join([*texts, ""])


def _by_time(query: Query, numbered: bool) -> Iterator[str]:
    names = [plain(source.name) for source in query.log.lines.sources]
    shown = query.selection.lines if query.selection else None
    for batch in TimeOrder(query.log.lines).update().texts(shown):
        yield "".join(
            f"{names[s]}:{n}:{text}\n" if numbered else f"{text}\n" for s, n, text in batch
        )
