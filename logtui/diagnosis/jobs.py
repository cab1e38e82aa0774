"""Which parts of a document are jobs.

A log that a CI system wrote is a job, and `gh run view --log` holds several. Other files are taken
for the parts of one job, such as its ranks, unless at least two of them are plainly whole jobs.
"""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from logtui.diagnosis.endings import giving_up
from logtui.model.arrays import distinct
from logtui.model.jobs import JobResult, as_file_name
from logtui.model.status import Kind
from logtui.model.tree import ROOT, Tree
from logtui.parsers.text.envelope import envelope_at, plain
from logtui.parsers.text.patterns import lazy

# The runner names its job once it has downloaded the actions, each of which takes a line.
NAMED_WITHIN_LINES = 300

_NAMED = "Complete job name: "
_ENDING = lazy(
    r"(?:\.(?:log|txt|out|err|stdout|stderr|gz|xz|bz2|zst)){1,3}+(?:\.\d{1,3}(?:\.gz)?)?$"
)
_ORDINAL = lazy(r"^\d{1,4}_(?=.+\.txt$)")  # as in a run's ZIP
_CHANNEL = lazy(r"[/._-]?std(?:out|err)$")
_SCHEDULED = lazy(
    r"slurm-(\d++(?:_\d++)?)|\.[oe](\d{3,}+)$|(?<!\d)(\d{5,}+(?:_\d++)?)\.(?:out|err)$"
)
_ONE_PROCESS = lazy(r"(?i)(?:rank|node|worker|host|proc|task|gpu|attempt)(?:log)?[._=-]?\d")
_SAYS_NOTHING = lazy(r"(?i)(?:job|logs?|raw|stdin|pipe|[\W\d_])*+")


class _Name(NamedTuple):
    job: str  # the same for the files of one job
    scheduled: bool  # it holds a scheduler's job id
    partial: bool  # it names one process or machine


def find_jobs(tree: Tree) -> list[JobResult]:
    """In the order of their sources. Empty if nothing shows the document to be a job."""
    lines = tree.lines
    around_steps = distinct(tree.parents.array[tree.of_kind(Kind.STEP)])
    hosted = {tree.enclosing(parent, Kind.SOURCE) or ROOT for parent in around_steps}
    names = _names(tuple(source.name for source in lines.sources))
    stated = any(source.job for source in lines.sources)
    if not (hosted or stated or len({name.job for name in names}) > 1):
        return []
    roots = {lines.locate(tree.first(g))[0]: g for g in tree.of_kind(Kind.SOURCE).tolist()}
    inner = _jobs_within(tree)
    jobs: list[JobResult] = []
    bare: defaultdict[str, list[int]] = defaultdict(list)
    for index, source in enumerate(lines.sources):
        root = roots.get(index)
        if root in tree.superseded:
            continue
        if len(inner[root]) > 1:
            jobs += (JobResult(tree.name(group), index, (group,)) for group in inner[root])
        elif source.job:
            name = _in_full(tree, plain(source.name), root)
            jobs.append(JobResult(name, index, (root,) if root else (), source.job))
        elif root in hosted:
            name = tree.name(inner[root][0]) if inner[root] else ""
            jobs.append(JobResult(name, index, (root,)))
        elif root:
            bare[names[index].job].append(index)

    whole = [own for own in bare.values() if any(_is_whole(tree, names[i], roots[i]) for i in own)]
    if bare and len(jobs) + len(whole) < 2:
        current = tuple(root for root in roots.values() if root not in tree.superseded)
        return [job._replace(groups=current) for job in _named(tree, jobs, names)]
    jobs += (JobResult("", each[0], tuple(roots[i] for i in each)) for each in bare.values())
    return _named(tree, sorted(jobs, key=lambda job: job.source), names)


def line_range(tree: Tree, group: int) -> tuple[int, int]:
    """With those of the groups inside it, which `Tree.span` leaves out."""
    return tree.first(group), tree.stops.get(group, len(tree.lines))


def _jobs_within(tree: Tree) -> defaultdict[int | None, list[int]]:
    """By source. A CI system stamps its lines, unlike a tool that builds several things."""
    inner: defaultdict[int | None, list[int]] = defaultdict(list)
    for group in tree.of_kind(Kind.JOB).tolist():
        if envelope_at(tree.lines, tree.first(group)).time is not None:
            inner[tree.parent(group)].append(group)
    return inner


@lru_cache(1)
def _names(paths: tuple[str, ...]) -> list[_Name]:
    """What the paths say, below the folder that they share."""
    parts = [plain(path).replace("\\", "/").split("/") for path in paths]
    levels = zip(*(path[:-1] for path in parts), strict=False)
    shared = next(
        (depth for depth, level in enumerate(levels) if len(set(level)) > 1),
        min(map(len, parts), default=1) - 1,
    )
    return [_name("/".join(path[shared:])) for path in parts]


def _name(path: str) -> _Name:
    stem = _CHANNEL.sub("", _ENDING.sub("", _ORDINAL.sub("", path))) or path
    process, scheduled = _ONE_PROCESS.search(path), _SCHEDULED.search(path)
    if scheduled and scheduled[1]:
        return _Name(scheduled[0], True, False)
    if process:  # all the ranks in one folder go together
        return _Name(path[: process.start()].rpartition("/")[0] or "ranks", False, True)
    if scheduled and scheduled[2]:
        return _Name(f"{path[: scheduled.start()]}.{scheduled[2]}", True, False)
    return _Name(stem, bool(scheduled), False)


def _is_whole(tree: Tree, name: _Name, root: int) -> bool:
    """A job has its own id, or its own tests or build, or its own rank 0 among other ranks."""
    if name.scheduled or name.partial:
        return name.scheduled
    if any(tree.counts(root)) or giving_up(tree, root):
        return True
    start, stop = line_range(tree, root)
    lines, speakers = tree.lines, tree.speakers
    source = lines.locate(start)[0]
    # Every rank has spoken within the first lines. Those of followed files lie among each other.
    near = lines.blocks[lines.block_index(start) : lines.block_index(min(stop, start + 10_000)) + 1]
    own = (speakers.of_line.array[b.first : b.stop] for b in near if b.source == source)
    return {speakers.rank(speaker) for part in own for speaker in distinct(part)} >= {0, 1}


def _named(tree: Tree, jobs: list[JobResult], names: list[_Name]) -> list[JobResult]:
    """Each by its file, unless that is all there is or is called something like `job-logs.txt`."""

    def name(job: JobResult) -> str:
        own = names[job.source].job
        if len(jobs) > 1 and not _SAYS_NOTHING.fullmatch(own):
            return own
        return _name_in_log(tree, job.groups[0]) or own

    return [job if job.name else job._replace(name=name(job)) for job in jobs]


def _in_full(tree: Tree, name: str, root: int | None) -> str:
    """In a run's ZIP, a job's name has lost the characters that a file's cannot have."""
    full = _name_in_log(tree, root) if root else ""
    return full if as_file_name(full) == as_file_name(name) else name


def _name_in_log(tree: Tree, group: int) -> str:
    start, stop = line_range(tree, group)
    for raw in tree.lines.all_unprefixed(start, min(stop, start + NAMED_WITHIN_LINES)):
        if _NAMED.encode() in raw and (text := tree.lines.clean(raw)).startswith(_NAMED):
            return text.removeprefix(_NAMED).strip()[:300]
    return ""
