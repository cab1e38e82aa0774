"""Running the user's own command again. No word of it ever comes from a log."""

import os
import re
from collections.abc import Sequence

from logtui.loading.log import Log
from logtui.model.status import Kind
from logtui.query.comparing.baseline import Baseline
from logtui.query.comparing.changes import Change, against
from logtui.query.query import Query
from logtui.sources.opening import open_inputs
from logtui.tui.viewer import Viewer

# These take `pytest` as the name of a target or an environment, and would not pass an option on.
_NOT_PASSING_OPTIONS = ("make", "just", "tox", "nox", "npm", "task", "invoke")


def only_failed(command: Sequence[str]) -> list[str] | None:
    """For pytest, which keeps its own list of the tests that failed."""
    names = [os.path.basename(word) for word in command]
    if names[0] in _NOT_PASSING_OPTIONS or any("no:cacheprovider" in word for word in command):
        return None
    for index, name in enumerate(names):
        an_options_value = index > 0 and re.fullmatch(r"--with|--extra|--group", names[index - 1])
        if name in ("pytest", "py.test") and not an_options_value:
            return [*command[: index + 1], "--lf", *command[index + 1 :]]
    return None


def next_run(viewer: Viewer, command: Sequence[str]) -> Viewer:
    """A viewer of a new run, against this one. Raises InputError if it cannot start."""
    start, document = viewer.start, viewer.document
    old = viewer.log.inputs
    old.partial |= old.running
    old.stop()
    old.block()
    log = Log(open_inputs([], command=command, live=True), start.setup)
    for earlier in start.baseline.logs if start.baseline else ():
        earlier.inputs.close()
    baseline = Baseline(viewer.log)
    whole = list(command) == list(start.command)
    baseline.same_tests = whole and not start.only_failed
    baseline.only_failed = not whole
    # Keep the filters that hide noise. The others would hide the new run's progress.
    quiet = document.filter.without(*(c for c in document.filter.stack if not c.hides))
    wanted = start.wanted._replace(stack=quiet.stack)
    new = Viewer(log, start._replace(wanted=wanted, baseline=baseline, only_failed=not whole))
    new.document.look.wrap = document.look.wrap
    new.on_end = _what_changed
    return new


def _what_changed(query: Query) -> str:
    changes = against(query, Kind.TEST)
    shown = (Change.FIXED, Change.NEWLY_FAILING, Change.STILL_FAILING, Change.NOT_RUN)
    told = " · ".join(f"{len(changes[what]):,} {what.lower()}" for what in shown if changes[what])
    return told and f"{told}; C lists them"
