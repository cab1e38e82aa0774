"""Which files of a GitHub run's ZIP make up which job.

0_build.txt                 the whole job; long ago, -2147483648_build.txt
build/1_Set up job.txt      the same lines, a file to a step; newer runs may have none
build/10_Run tests.txt
build/system.txt            how a runner was found
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from logtui.sources.disk import DiskFile
from logtui.sources.folders import natural

# More than this before the first step is a step whose file is missing.
MAX_PREAMBLE_BYTES = 1024

_JOB_FILE = r"(-?\d{1,10})_([^/]+)\.txt"
_STEP_FILE = r"(.+)/(\d{1,9})_([^/]*)\.txt"
_STAMPED = rb"(?:\xef\xbb\xbf)?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z "


class Member(NamedTuple):
    name: str
    size: int
    read: Callable[[], Iterator[bytes]]
    file: DiskFile | None = None  # if the archive has been unpacked


class RunJob(NamedTuple):
    name: str
    steps: list[tuple[str, Member]]  # or else
    whole: Member | None = None
    has_log: bool = True  # if not, `whole` is its `system.txt`

    @property
    def size(self) -> int:
        return self.whole.size if self.whole else sum(step.size for _, step in self.steps)


def find_jobs(members: list[Member]) -> tuple[list[RunJob], list[Member]]:
    """The jobs, each line of them once, and the members that are no part of any."""
    wholes: dict[str, list[Member]] = {}
    steps: dict[str, list[tuple[str, Member]]] = {}
    systems: dict[str, Member] = {}
    others = []
    wrapper = _wrapper([member.name for member in members])
    for member in sorted(members, key=lambda member: natural(member.name)):
        name = member.name.removeprefix(wrapper)
        if match := re.fullmatch(_JOB_FILE, name):
            wholes.setdefault(match[2].strip(), []).append(member)
        elif match := re.fullmatch(_STEP_FILE, name):
            steps.setdefault(match[1].strip(), []).append((match[3], member))
        elif name.endswith("/system.txt"):
            systems[name.removesuffix("/system.txt").strip()] = member
        else:
            others.append(member)
    jobs, logged = [], wholes | steps
    for name in logged:
        jobs += _choose(name, wholes.get(name, []), steps.get(name, []))
    jobs += [RunJob(n, [], m, False) for n, m in systems.items() if n not in logged]
    parts = (part for job in jobs for part in (job.whole, *(step for _, step in job.steps)))
    sample = next((part for part in parts if part and part.size), None)
    if sample is None or not re.match(_STAMPED, next(sample.read(), b"")):
        return [], members
    return jobs, others


def _choose(name: str, wholes: list[Member], steps: list[tuple[str, Member]]) -> list[RunJob]:
    """Steps have their real names, so they are preferred unless some are missing."""
    numbered = [whole for whole in wholes if not whole.name.rpartition("/")[2].startswith("-")]
    wholes = numbered or wholes
    missing = sum(whole.size for whole in wholes) - sum(step.size for _, step in steps)
    if steps and len(wholes) == 1:
        missing -= _preamble(wholes[0], steps[0][1])
    if steps and len(wholes) <= 1 and missing <= 0:
        return [RunJob(name, steps)]
    return [RunJob(name, [], whole) for whole in wholes]


def _preamble(whole: Member, first_step: Member) -> int:
    """A job's own file may open with a few lines about its runner that no step has: their size."""
    first_line = next(first_step.read(), b"").partition(b"\n")[0]
    head = next(whole.read(), b"")[:MAX_PREAMBLE_BYTES]
    found = head.find(re.sub(_STAMPED, b"", first_line))
    return head.rfind(b"\n", 0, max(found, 0)) + 1


def _wrapper(names: list[str]) -> str:
    """The folder around everything, in a run that was unpacked and packed again."""
    top = names[0].partition("/")[0] + "/" if names else ""
    inside = all(name.startswith(top) for name in names)
    return top if inside and any(name.count("/") > 1 for name in names) else ""
