"""`--lines`: the displayed text of the lines that pass the filters, in file order."""

from collections.abc import Iterator

from logtui.query.query import Query


def render(query: Query, numbered: bool = False) -> Iterator[str]:
    several = len(query.log.lines.sources) > 1
    for block, indexes, texts in query.numbered_texts():
        if numbered:
            source, first = query.place(block.first)
            lead = f"{source}:" * several
            texts = [f"{lead}{first + at}:{text}" for at, text in zip(indexes, texts, strict=False)]
        yield "\n".join([*texts, ""])
