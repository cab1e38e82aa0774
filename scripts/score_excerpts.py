"""How often `--excerpt` holds a log's labelled cause, beside `tail` and `grep` at the same budget.

    python -m scripts.score_excerpts ../shared/corpus

Each folder's `expected.jsonl` has an entry for each log: its `file`, and a `cause` with the `lines`
and `texts` that count. The other two get the log's displayed text, without colours or stamps, and
their line numbers cost them nothing. Of grep's output the end is kept, where the failure mostly is.
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from statistics import median

from logtui.loading.log import Log
from logtui.query.query import Query
from logtui.reports import excerpt
from logtui.sources.opening import open_inputs

BUDGETS = (4000, 1000)
CONTEXT = 3

Shown = tuple[list[int], str]  # line numbers, and the text


def of_excerpt(query: Query, name: str, budget: int) -> Shown:
    text = "".join(excerpt.render(query, budget, [name]))
    return list(map(int, re.findall(r"(?m)^(?:[^:\n]+:)??(\d+):", text))), text


def last_that_fit(query: Query, lines: Sequence[int], budget: int) -> Shown:
    numbers, text = [], ""
    for line in reversed(lines):
        text = f"{query.log.lines.text(line)}\n{text}"
        if len(text) > budget:
            break
        numbers.append(query.place(line)[1])
    return numbers, text[-budget:]


def grepped(query: Query) -> list[int]:
    size = len(query.log.lines)
    texts = enumerate(text.lower() for text in query.log.lines.texts(0, size))
    hits = (line for line, text in texts if "error" in text or "fail" in text)
    near = {line for hit in hits for line in range(hit - CONTEXT, hit + CONTEXT + 1)}
    return sorted(line for line in near if 0 <= line < size)


def ways(path: Path) -> Iterator[tuple[str, int, Shown]]:
    with closing(open_inputs([str(path.resolve())])) as inputs:
        query = Query(Log(inputs).load())
        found = grepped(query)
        for budget in BUDGETS:
            yield "--excerpt", budget, of_excerpt(query, path.name, budget)
            yield "tail", budget, last_that_fit(query, range(len(query.log.lines)), budget)
            yield "grep -i -C3 'error\\|fail'", budget, last_that_fit(query, found, budget)


def main(folders: Sequence[str]) -> None:
    results: defaultdict[tuple[int, str], list[tuple[bool, int]]] = defaultdict(list)
    for labels in (path for folder in folders for path in Path(folder).rglob("expected.jsonl")):
        for entry in map(json.loads, labels.read_text(encoding="utf-8").splitlines()):
            cause = entry.get("cause")
            for way, budget, (numbers, text) in (
                ways(labels.parent / entry["file"]) if cause else ()
            ):
                on_line = any(low <= n <= high for n in numbers for low, high in cause["lines"])
                holds = on_line or any(label in text for label in cause["texts"])
                results[budget, way].append((holds, len(text)))
    for (budget, way), found in results.items():
        share = sum(1 for holds, _ in found if holds) / len(found)
        size = median(size for _, size in found)
        print(f"{budget:>5} {way:<27} {share:6.1%} of {len(found)}, median {size:,.0f} characters")


if __name__ == "__main__":
    main(sys.argv[1:])
