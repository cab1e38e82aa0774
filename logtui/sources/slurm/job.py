"""A Slurm job as a feed: it names the job's files as its tasks start, and adds how they ended."""

import os
import threading
import time
from collections.abc import Callable

from logtui.model.status import Verdict
from logtui.sources.base import Feed, InMemory, Inputs
from logtui.sources.errors import InputError
from logtui.sources.slurm.clients import Task, UnknownJob, find_tasks

# Each question is work for the whole cluster's controller, so they get rarer as the job goes on.
MIN_POLL_SECONDS, MAX_POLL_SECONDS, POLL_SHARE = 1.0, 30.0, 0.05


class SlurmJob(Feed):
    def __init__(self, inputs: Inputs, job: str, open_file: Callable[[str], None]) -> None:
        self._inputs, self._job, self._open_file = inputs, job, open_file
        self._tasks = find_tasks(job)
        self._opened: set[str] = set()
        self._stopped = threading.Event()
        self._forgotten = False
        if not any(task.has_files for task in self._tasks):
            if not inputs.live:
                raise InputError(f"slurm:{job}: the job is still queued; add -f to wait for it")
            inputs.tell(f"job {job} is queued; waiting for it to start")
        self._open_files(self._tasks)
        inputs.tells_ending = True
        self.running = inputs.live and not all(task.has_ended for task in self._tasks)
        if self.running:
            threading.Thread(target=self._keep_asking, daemon=True).start()
        inputs.add(self)

    def poll(self) -> None:
        inputs, tasks = self._inputs, self._tasks
        self._open_files(tasks)
        inputs.output_paused = not any(task.state in ("RUNNING", "COMPLETING") for task in tasks)
        if self.running and not all(t.has_ended for t in tasks) and not self._stopped.is_set():
            return
        # One more poll comes between the ending and its report, for the files' last lines.
        if self.running and not self.busy:
            self.busy = "reading"
            inputs.waker.wake()
            return
        self.busy, self.running, self.finished = "", False, True
        self._state_ending(tasks)

    def send_signal(self, number: int) -> None:
        self.stop()  # it ends the watching, and never reaches the job

    def stop(self) -> None:
        self._stopped.set()

    def _open_files(self, tasks: list[Task]) -> None:
        for path in (path for task in tasks if task.has_files for path in task.paths):
            if path not in self._opened:
                self._opened.add(path)
                self._open_file(path)

    def _state_ending(self, tasks: list[Task]) -> None:
        inputs, ended = self._inputs, [task for task in tasks if task.has_ended]
        # In scontrol's own words, which the parsers know. Good endings first: they excuse nothing.
        ended.sort(key=lambda task: task.state != "COMPLETED")
        rows = (
            f"JobState={task.state} ExitCode={task.exit_code} JobId={task.id}\n" for task in ended
        )
        if text := "".join(rows).encode(errors="replace"):
            inputs.sources.append(InMemory(f"slurm:{self._job}", None, text))
        if any(task.state != "COMPLETED" for task in ended):
            inputs.stated_verdict = Verdict.FAILED
        elif len(ended) < len(tasks):
            inputs.stated_verdict = Verdict.INCOMPLETE
        elif inputs.stated_verdict in (None, Verdict.PASSED):
            inputs.stated_verdict = Verdict.PASSED
        if self._forgotten:
            inputs.tell(f"Slurm has forgotten job {self._job}, and how it ended")
        elif len(ended) < len(tasks):
            inputs.tell(f"job {self._job} has not ended; this is its log so far")
        names = {source.name for source in inputs.sources}
        missing = [path for path in sorted(self._opened - names) if not os.path.exists(path)]
        if missing or not self._opened:
            where = f"at {missing[0]}" if missing else "where Slurm can tell"
            inputs.lose(f"the output of job {self._job} is not {where}")

    def _keep_asking(self) -> None:
        began, rest = time.monotonic(), MIN_POLL_SECONDS
        while not all(task.has_ended for task in self._tasks) and not self._stopped.wait(rest):
            try:
                found = find_tasks(self._job)
            except UnknownJob:
                self._forgotten = True
                self._stopped.set()
            except InputError:
                pass  # a controller that is busy or restarting will answer again
            else:
                listed = {task.id for task in found}
                self._tasks = found + [t for t in self._tasks if t.has_ended and t.id not in listed]
            self._inputs.waker.wake()
            rest = (time.monotonic() - began) * POLL_SHARE
            rest = min(max(rest, MIN_POLL_SECONDS), MAX_POLL_SECONDS)
