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
    lines, shown = query.log.lines, query.selection.lines if query.selection else None
    names = [plain(source.name) for source in lines.sources]
    for batch in TimeOrder(lines).update().read(shown, lambda b: lines.raws(b.first, b.stop)):
        texts = ((source, number, lines.clean(raw)) for source, number, raw in batch)
        yield "".join(f"{names[s]}:{n}:{t}\n" if numbered else f"{t}\n" for s, n, t in texts)
