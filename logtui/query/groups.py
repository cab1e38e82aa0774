"""What a group's header says: its title, status and duration."""

from collections import Counter
from collections.abc import Set
from functools import lru_cache
from os.path import commonprefix
from weakref import ref

from logtui.model.lines import Lines
from logtui.model.speakers import NO_RANK
from logtui.model.status import BAD, Kind, Status
from logtui.model.tree import ROOT, Tree
from logtui.parsers.text.envelope import envelope_at, plain
from logtui.query import wording

# A few lines of a stamped log have no stamp; beyond this many, it is not a stamped log.
STAMP_REACH = 20
# Naming who printed the blocks of a fold looks at no more of them than this.
MAX_BLOCKS_NAMED = 20_000


def title(tree: Tree, group: int) -> str:
    """A test's id without the file that its parent's header names already."""
    if tree.kind(group) is Kind.SOURCE:
        return source_title(tree.lines, tree.lines.locate(tree.first(group))[0])
    name = tree.name(group)
    if tree.kind(group) is not Kind.TEST or tree.enclosing(group, Kind.FILE) is None:
        return name
    path, bracket, parameters = name.partition("[")
    file, _, rest = path.partition("::")
    return rest.replace("::", ".") + bracket + parameters if rest and "." in file else name


def source_title(lines: Lines, source: int) -> str:
    return _source_titles(ref(lines), len(lines.sources))[source]


@lru_cache(2)
def _source_titles(document: ref[Lines], count: int) -> list[str]:
    """Without the folder that they share. A rotated file's name comes again, and is numbered."""
    lines = document()
    assert lines is not None
    names = [each.name for each in lines.sources[:count]]
    start = commonprefix(names)  # noqa: RUF071  # it is cut at its last separator next
    shared = max(start.rfind("/"), start.rfind("\\")) + 1
    seen: Counter[str] = Counter()
    titles = []
    for name, source in zip(names, lines.sources, strict=False):
        note = " (earlier run)"
        if not source.superseded:
            seen[name] += 1
            note = f" (part {seen[name]})" if seen[name] > 1 else ""
        titles.append(plain(name[shared:]) + note)
    return titles


def status(tree: Tree, group: int, failing: Set[int]) -> Status:
    """Its own status where the log states one, else what its contents come to."""
    own = tree.status(group)
    if tree.kind(group) in (Kind.TEST, Kind.ATTEMPT) or own not in (Status.NONE, Status.UNFINISHED):
        return own
    counts = tree.counts(group)
    if group in failing or any(counts[bad] for bad in BAD):
        return Status.FAILED
    if own is Status.UNFINISHED or counts[Status.UNFINISHED]:
        return Status.UNFINISHED
    if not any(counts):
        return Status.NONE
    return Status.SKIPPED if counts[Status.SKIPPED] == sum(counts) else Status.PASSED


def duration(tree: Tree, group: int) -> float | None:
    """What the runner printed; else, for a container, the time between its stamps."""
    if (printed := tree.duration(group)) is not None or tree.kind(group) >= Kind.TEST:
        return printed
    is_open = tree.status(group) is Status.UNFINISHED or tree.kind(group) is Kind.SOURCE
    stop = len(tree.lines) if is_open or group == ROOT else 0
    times = first_and_last_stamp(tree.lines, tree.first(group), tree.stops.get(group, stop))
    return round(times[1] - times[0], 3) if times else None


def first_and_last_stamp(lines: Lines, start: int, stop: int) -> tuple[float, float] | None:
    def first(numbers: range) -> float | None:
        times = (envelope_at(lines, number).time for number in numbers[:STAMP_REACH])
        return next((time for time in times if time is not None), None)

    span = range(start, min(stop, len(lines)))
    began = first(span)
    ended = None if began is None else first(span[::-1])
    return None if began is None or ended is None or ended < began else (began, ended)


def printers(tree: Tree, group: int) -> str:
    """Who printed a block, or the blocks of a fold: "ranks 0,2-7"."""
    blocks = tree.children(group)[:MAX_BLOCKS_NAMED]
    lines = tree.firsts.array[blocks] if len(blocks) else tree.own_lines(group)[:MAX_BLOCKS_NAMED]
    speakers = tree.speakers
    who = set(filter(speakers.is_known, speakers.of_line.array[lines].tolist()))
    ranks = {speakers.rank(speaker) for speaker in who} - {NO_RANK}
    others = sorted({speakers.processes[s] for s in who if speakers.rank(s) == NO_RANK})
    named = ", ".join(others) if len(others) <= 2 else f"{len(others):,} processes"
    return wording.joined(", ", wording.ranks(ranks) if ranks else "", named)
