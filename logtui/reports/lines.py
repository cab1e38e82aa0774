"""`--lines`: the displayed text of the lines that pass the filters, in file order."""

from collections.abc import Iterator

from logtui.query.query import Query


def render(query: Query) -> Iterator[str]:
    for texts in query.texts():
        yield "\n".join([*texts, ""])
