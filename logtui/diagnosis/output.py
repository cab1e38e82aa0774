"""What a command printed: its lines without labels, less its script and what came out well."""

from collections.abc import Iterator

from logtui.diagnosis.evidence import MAX_READ, unlabelled
from logtui.diagnosis.places import Places
from logtui.diagnosis.powershell import as_printed
from logtui.model.tree import Tree

# Only the end of a command's output is read, so the cost does not grow with the log.
MAX_LINES = 5000


def output_of(
    tree: Tree, places: Places, group: int, stop: int, most: int = MAX_LINES
) -> Iterator[tuple[int, str]]:
    printed = as_printed(list(_lines_of(tree, places, group, stop, most)))
    return ((line, text[:MAX_READ]) for line, text in printed)


def _lines_of(
    tree: Tree, places: Places, group: int, stop: int, most: int
) -> Iterator[tuple[int, str]]:
    start = max(tree.first(group), stop - most)
    owners = tree.owners.array[start:stop].tolist()
    wanted = {owner for owner in set(owners) if places.is_output_of(owner, group)}
    for line, (owner, raw) in enumerate(
        zip(owners, tree.lines.raws(start, stop), strict=False), start
    ):
        if owner in wanted and not tree.is_ignored(line):
            yield line, unlabelled(tree.lines.clean(raw[: 8 * MAX_READ]))[:MAX_READ]
