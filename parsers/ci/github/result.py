"""Whether a GitHub job failed, which its log never states.

A script that fails gets an exit code. An action gets only the errors that it marks itself, and may
mark one without failing. A failure under `continue-on-error` looks like any other.

    Download action repository 'actions/setup-python@v5' (SHA:0a1b)
    ##[group]Run actions/checkout@v4
    ##[group]Run actions/setup-python@v5
    Post job cleanup.
    Post job cleanup.

Checkout cleans up after any job, but the actions that save a cache do so only after a green one
(`post-if: success()`). So this job was green, and with one post step it would have been red.
"""

from logtui.model.status import Status
from logtui.model.tree import Tree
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
# An action that fails says so last, in a message of a few lines.
MAX_LINES_AFTER_ERROR = 12
_ERROR = lazy(r"(?i)(?:\w{0,40}error|fatal)(?: \[\w++\])?: ")


class JobSigns:
    """What one job's log has shown so far. Steps are their groups, which ascend; 0 is none."""

    def __init__(self, earlier: Status = Status.PASSED) -> None:
        self.earlier = earlier  # of the jobs before this one in a log that joins several
        self.posts = PostSteps()
        self.failed: set[int] = set()  # by an exit code, or by the runner's own words
        self.marked: set[int] = set()  # actions that marked an error
        self.cancelled: list[int] = []  # those of the failed steps
        self.annotated = 0  # the latest step with an error that did not fail it by itself
        self.unmarked = 0  # the latest that would get no error if it failed
        self.has_set_up = False
        self.began_mid_step = False
        self.hides_steps = False  # a copy of the page with steps folded shut
        self.last_work = 0  # the latest step that is not housekeeping
        self._last_action = 0
        self._first_post = 0

    @property
    def any_failed(self) -> bool:
        return bool(self.failed or self.marked) or self.earlier is Status.FAILED

    @property
    def is_past_set_up(self) -> bool:
        return bool(self.last_work or self._last_action or self._first_post)

    def ran_action(self, step: int, action: str) -> None:
        self.posts.ran(action)
        if action.startswith("docker://"):
            self.unmarked = step
        self._last_action = step if step == self.last_work else self._last_action

    def began_post_step(self, step: int) -> None:
        self.posts.seen += 1
        self._first_post = self._first_post or step

    def conclude(self, tree: Tree, job: int) -> None:
        """Give the job its status, which is NONE, with a doubt, if the log cannot tell."""
        if self.earlier is Status.FAILED or self._has_failed(tree):
            tree.set_status(job, Status.FAILED)
        elif doubt := self._doubt(tree):
            tree.set_status(job, Status.NONE)
            tree.doubts[job] = doubt
        else:
            tree.set_status(job, self.earlier)
            if action := self._final_action:
                tree.unjudged[action] = tree.stops.get(action, tree.first(job))

    @property
    def _final_action(self) -> int:
        """The last real step, if it is an action and nothing shows that it succeeded."""
        is_action = self._last_action == self.last_work
        return self._last_action if is_action and not self.posts.show_success else 0

    def _has_failed(self, tree: Tree) -> bool:
        if step := max(self.failed | self.marked, default=0):
            if self.posts.show_success:
                return step >= self._first_post
            return bool(self.failed) or step >= self.last_work or self.posts.show_failure
        if self.posts.show_failure and (step := max(self._final_action, self.annotated)):
            tree.set_status(step, Status.FAILED)
            return True
        return False

    def _doubt(self, tree: Tree) -> str:
        if self.posts.show_success:
            return ""
        if self.marked:
            return f"“{tree.name(max(self.marked))}” marked an error, but later steps ran"
        if self.posts.show_failure:
            return "no step shows a failure, but the post steps are those of a failed job"
        step = self._final_action
        if step and step != self.unmarked and (step == self.annotated or _ends_badly(tree, step)):
            return f"“{tree.name(step)}” printed an error, and an action gets no exit code"
        if self.hides_steps:
            return "some steps were folded shut when the page was copied"
        if not self.has_set_up and (self.began_mid_step or not self.last_work):
            return "the job's first steps are missing from the log"
        return ""


def _ends_badly(tree: Tree, step: int) -> bool:
    stop = tree.stops.get(step, 0)
    lines = range(max(stop - MAX_LINES_AFTER_ERROR, tree.first(step)), stop)
    return any(_ERROR.match(tree.lines.text(n)) for n in lines if tree.owner(n) == step)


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
