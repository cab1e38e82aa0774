"""A run's jobs: how many failed, what their names have in common, and picking some of them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from logtui.model.jobs import JobResult, JobStatus
from logtui.model.tree import Tree
from logtui.parsers.text.patterns import lazy
from logtui.query import wording
from logtui.query.runs.setups import times_of

MAX_SHARED_WORDS = 2
_WORD = lazy(r"([A-Za-z]*+)(?:[A-Za-z\d]|(?<=\d)\.(?=\d))*+")
_PART = lazy(r"([^\W_]++(?:\.[^\W_]++)*+)([\W_]*+)")
_GAPS = lazy(r"[ ,_/(-]{0,3}+…++")
_MAX_NAME = 300
_OTHERS = {
    JobStatus.CANCELLED: "cancelled",
    JobStatus.UNFINISHED: "unfinished",
    JobStatus.UNKNOWN: "without a verdict",
}


def tally(jobs: Sequence[JobResult]) -> list[tuple[JobStatus, str]]:
    """ "25 of 40 jobs failed", "3 cancelled". A skipped job is none of the 40."""
    counts = Counter(job.status for job in jobs)
    ran = wording.plural(len(jobs) - counts[JobStatus.SKIPPED], "job")
    lead = JobStatus.FAILED if counts[JobStatus.FAILED] else JobStatus.PASSED
    found = [(lead, f"{counts[lead]:,} of {ran} {lead}")]
    missing = [job for job in jobs if job.log_missing]
    counts[JobStatus.UNKNOWN] -= [job.status for job in missing].count(JobStatus.UNKNOWN)
    found += ((s, f"{counts[s]:,} {words}") for s, words in _OTHERS.items() if counts[s])
    if missing:
        found.append((JobStatus.UNKNOWN, f"{wording.plural(len(missing), 'log')} missing"))
    return found


def duration(tree: Tree, job: JobResult) -> float | None:
    if job.stated and job.stated.seconds is not None:
        return job.stated.seconds
    times = times_of(tree, job)
    return round(times[1] - times[0], 3) if times else None


class NameWords:
    """Finds what sets some jobs apart from the green ones, such as `rocm` or `py3.13`."""

    def __init__(self, jobs: Sequence[JobResult]) -> None:
        self._words = [dict.fromkeys(_words(job.name)) for job in jobs]
        self._jobs_with = Counter(word for words in self._words for word in words)
        green = [n for n, job in enumerate(jobs) if job.status is JobStatus.PASSED]
        self._green = {word for number in green for word in self._words[number]}

    def shared_by(self, numbers: Collection[int]) -> list[str]:
        """Of the words that they all have and no green job has, those that fewest others have."""
        if len(numbers) < 2 or not self._green:
            return []
        first, *others = (self._words[number] for number in numbers)
        shared = [w for w in first if w not in self._green and all(w in each for each in others)]
        fewest = min((self._jobs_with[word] for word in shared), default=0)
        best = [word for word in shared if self._jobs_with[word] == fewest]
        whole = [w for w in best if not any(o != w and o.startswith(w) for o in best)]
        return whole[:MAX_SHARED_WORDS]


class ShortNames:
    """A matrix's names are long and differ anywhere, so the words that most have give way first."""

    def __init__(self, jobs: Sequence[JobResult]) -> None:
        names = (dict(_PART.findall(job.name[:_MAX_NAME])) for job in jobs)
        self._jobs_with = Counter(word for words in names for word in words)

    def fit(self, name: str, width: int) -> str:
        if len(name) <= width:
            return name
        words = _PART.findall(name[:_MAX_NAME])
        parts = [word + after for word, after in words]
        # A bare number is short, and is what tells shards apart.
        places = [n for n, (word, _) in enumerate(words) if not word.isdecimal()]
        text = name
        for place in sorted(places, key=lambda n: (-self._jobs_with[words[n][0]], -n))[:-1]:
            parts[place] = "…"
            text = _GAPS.sub("…", "".join(parts))
            if len(text) <= width:
                break
        return wording.shorten(text, width)


def _words(name: str) -> Iterable[str]:
    """`rocm6.2` is also `rocm`."""
    return (word for match in _WORD.finditer(name.lower()) for word in match.group(0, 1) if word)
