"""What a GitHub job's steps and post steps show of its result, which the log never states.

    Download action repository 'actions/setup-python@v5' (SHA:0a1b)
    ##[group]Run actions/checkout@v4
    ##[group]Run actions/setup-python@v5
    Post job cleanup.
    Post job cleanup.

Checkout cleans up after any job, but the actions that save a cache do so only after a green one
(`post-if: success()`). So this job was green, and with one post step it would have been red.
"""

from logtui.parsers.ci.titles import is_real_work, needs_a_green_job
from logtui.parsers.text.patterns import lazy

# The major version from which each has had its post step.
_AFTER_SUCCESS = {
    "actions/cache": 2,
    "actions/setup-python": 4,
    "actions/setup-node": 3,
    "actions/setup-go": 4,
    "actions/setup-dotnet": 4,
}
_AFTER_ANY_JOB = {"actions/checkout": 2}
_NEVER = ("actions/upload-artifact", "actions/download-artifact", "actions/github-script")
_MAJOR = lazy(r"v(\d{1,3})\b")
# A job downloads a few actions; the set of them is copied whenever a live log settles.
MAX_DOWNLOADS = 100
# An action that only annotates looks like one that fails, until the job does this much more.
WORK_AFTER_ANNOTATION = 2


class ResultSigns:
    """Steps are given by their groups, which are in order; 0 is none."""

    def __init__(self) -> None:
        self.posts = PostSteps()
        self.annotated = 0  # the latest step with an annotation that did not fail it
        self._work = 0  # the latest that is not housekeeping
        self._work_is_action = False
        self._failed = 0
        self._surely = False  # a failure was stated by more than an action's annotation
        self._work_since = 0
        self._green = 0  # the latest that would hardly be run after a failure

    def began_work(self, step: int, name: str) -> None:
        self._work, self._work_is_action = step, False
        self._work_since += is_real_work(name)
        if needs_a_green_job(name):
            self._green = step

    def ran_action(self, step: int | None, action: str) -> None:
        self.posts.ran(action)
        self._work_is_action |= step == self._work

    def failed(self, step: int, surely: bool) -> None:
        self._failed, self._work_since = step, 0
        self._surely |= surely

    @property
    def failures_were_tolerated(self) -> bool:
        worked_on = self._work_since >= WORK_AFTER_ANNOTATION and self._green > self._failed
        annotated = worked_on and not self._surely
        green = self.posts.show_success or (annotated and not self.posts.show_failure)
        return green and 0 < self._failed < self._work

    @property
    def silent_action(self) -> int:
        """The last real step, if it may have died with no marker."""
        return self._work if self._work_is_action and not self.posts.show_success else 0

    @property
    def unmarked_failure(self) -> int:
        """The step to blame, if the post steps are those of a red job."""
        return max(self.silent_action, self.annotated) if self.posts.show_failure else 0


class PostSteps:
    def __init__(self) -> None:
        self.seen = 0
        self._downloads = False
        self._not_run: set[str] = set()  # `gh` may leave out a step, but not its post step
        self._least_if_green = 0
        self._most_if_red = 0
        self._saves = False  # some action that ran has a post step for green jobs only

    def downloaded(self, action: str) -> None:
        self._downloads = True
        name = action.partition("@")[0]
        if _may_run_after_failure(name) and len(self._not_run) < MAX_DOWNLOADS:
            self._not_run.add(name)

    def ran(self, action: str) -> None:
        name, _, ref = action.partition("@")
        self._not_run.discard(name)
        self._most_if_red += _may_run_after_failure(name)
        since, major = (_AFTER_SUCCESS | _AFTER_ANY_JOB).get(name), _MAJOR.match(ref)
        if since and major and int(major[1]) >= since:
            self._least_if_green += 1
            self._saves |= name in _AFTER_SUCCESS

    @property
    def show_failure(self) -> bool:
        return self._saves and self.seen < self._least_if_green

    @property
    def show_success(self) -> bool:
        enough = self.seen > self._most_if_red + len(self._not_run)
        return self._downloads and self._saves and enough and not self.show_failure


def _may_run_after_failure(name: str) -> bool:
    return name not in _AFTER_SUCCESS and name not in _NEVER
