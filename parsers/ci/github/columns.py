"""The output of `gh run view --log`, which puts the job and the step before each line.

    build<TAB>Set up job<TAB>2026-01-02T03:04:05.1234567Z Current runner version: '2.325.0'
    build<TAB>Test<TAB>2026-01-02T03:04:06.1234567Z ##[group]Run make test

It may call every step `UNKNOWN STEP`. It shortens long names, so two jobs can have the same one.
"""

from logtui.model.status import Kind, Status
from logtui.parsers.ci import markers
from logtui.parsers.ci.github.result import JobSigns
from logtui.parsers.ci.github.steps import FIRST_LINES, LAST_STEPS, MAX_LOOK_BACK, GitHub
from logtui.parsers.engine.rules import Line, Match, Parser, on
from logtui.parsers.text.envelope import envelope, envelope_at


class GitHubColumns(Parser):
    columns = "", ""  # job and step

    @on(
        (*markers.STARTS, *FIRST_LINES, *LAST_STEPS, "\t\ufeff"),
        r"[^\t]{1,300}+\t[^\t]{0,500}+\t(?:\ufeff|.{20,40}?(?:##[\[*]|Current runner version: "
        r"|Requested labels: |Post job cleanup\.|Cleaning up orphan processes))",
        raw=True,
    )
    def landmark(self, line: Line, match: Match) -> None:
        """Only the lines that may begin a step are looked at."""
        github = self.scope.peer(GitHub)
        _, job, step, _ = envelope(line.raw)
        if github is None or not github.is_heard() or not job:
            return
        starts_again = line.text.startswith(FIRST_LINES) and github.so_far.is_past_set_up
        if (job, step) == self.columns and not starts_again:
            return
        at = line.number
        if (job, step) != self.columns:
            at = self._start_of_columns(github, line.number, (job, step))
        if not github.began and line.number - at >= MAX_LOOK_BACK:
            at = self.tree.first(self.scope.root)
        self.scope.close_inside(github.current, line.number)
        if job != self.columns[0] or starts_again:
            self._begin_job(github, job, at, line.number)
        self.columns = job, step
        github.named = step not in ("", "UNKNOWN STEP")
        if github.named:
            github.begin_step_late(step, at, at if github.began else line.number)

    def _begin_job(self, github: GitHub, name: str, start: int, seen: int) -> None:
        root, first = self.scope.root, not github.began
        at = seen if first else start
        if github.step:  # its last step may be missing, which leaves it unfinished
            if github.failed:
                github.end_job()
            status = self.tree.status(github.job)
            github.end_step(at, Status.UNFINISHED if status is Status.UNFINISHED else Status.PASSED)
            self.scope.close_inside(root, at)
            self.tree.set_status(github.job, status)
        self.scope.close_inside(root, at)
        github.failed = github.began = False
        github.so_far = JobSigns()
        if first and name == self.scope.name:  # a run's ZIP has a source for each job
            return
        self.tree.set_status(root, Status.NONE)
        github.job = github.open_late(Kind.JOB, root, name, start, at)

    def _start_of_columns(self, github: GitHub, line: int, columns: tuple[str, str]) -> int:
        """The first of the lines up to this one that have these columns and are not yet folded."""
        self.scope.flush(line)
        first = self.tree.first(github.current)
        floor = max(line - MAX_LOOK_BACK, first + 1 if github.began else first)
        while (
            line > floor
            and (not github.began or self.tree.owner(line - 1) == github.current)
            and envelope_at(self.tree.lines, line - 1)[1:3] == columns
        ):
            line -= 1
        return line
