"""Commands for fixing and trying again: open the file, run the command again, interrupt it.

No word of that command ever comes from a log.
"""

import os
import re
import signal
from collections.abc import Sequence
from functools import partial

from logtui.loading.log import Log
from logtui.model.status import BAD, Kind
from logtui.model.tree import ROOT
from logtui.query.comparing.baseline import Baseline
from logtui.query.comparing.changes import Change, against
from logtui.query.query import Query
from logtui.sources.opening import open_inputs
from logtui.tui.commands.base import Base
from logtui.tui.notices import need
from logtui.tui.prompts import KeyChoice, confirm
from logtui.tui.system import terminal
from logtui.tui.viewer import Viewer

_INTERRUPTED = "interrupted the command; q quits"
# These take `pytest` as the name of a target or an environment, and would not pass an option on.
_NOT_PASSING_OPTIONS = ("make", "just", "tox", "nox", "npm", "task", "invoke")


class LocalLoopCommands(Base):
    def open_source(self) -> None:
        from logtui.query.rows.source_places import places_for
        from logtui.tui.system.editor import editor_words, first_found

        document = self._document
        places = places_for(document.query, document.cursor) if document.cursor else ()
        words = editor_words(*first_found(places))
        self._say(terminal.run_in_foreground(self._app, words))

    def run_again(self) -> None:
        advice = "only a command can be run again: start logtui with -- COMMAND"
        need(self._viewer.start.command, advice)
        need(not self._viewer.saving, "still saving")
        if self._log.inputs.running:
            question = "The command is still running. Stop it and run it again?"
            self._viewer.mode = confirm(question, self._choose_tests)
        else:
            self._choose_tests()

    def quit(self) -> None:
        if self._viewer.start.command and self._log.inputs.running:
            question = "The command is still running. Stop it and quit?"
            self._viewer.mode = confirm(question, self._app.exit, "ctrl+c")
        elif self._viewer.saving:
            self._viewer.mode = confirm("Still saving. Quit anyway?", self._app.exit, "ctrl+c")
        else:
            self._app.exit()

    def interrupt(self) -> None:
        viewer, inputs = self._viewer, self._log.inputs
        if not viewer.start.command:
            self.quit()
        elif inputs.running:
            inputs.send_signal(signal.SIGINT)
            # Do not report changes at the end: an interrupted run proves no fix.
            viewer.on_end = lambda _: viewer.message.removeprefix(_INTERRUPTED)
            self._auto_cursor.open_at_end()
            self._say(_INTERRUPTED)
        else:  # a second Ctrl+c must not quit, and lose the tracebacks of the first
            self._say("the command has ended; R runs it again, and q quits")

    def _choose_tests(self) -> None:
        command, counts = self._viewer.start.command, self._log.tree.counts(ROOT)
        narrower = only_failed(command) if any(counts[status] for status in BAD) else None
        if narrower is None:
            self._start(command)
            return
        everything, failed = partial(self._start, command), partial(self._start, narrower)
        answers = {**dict.fromkeys(("R", "a", "enter"), everything), "f": failed}
        self._viewer.mode = KeyChoice("Run again: R all tests, f only the failed", answers)

    def _start(self, command: Sequence[str]) -> None:
        """Make the viewer of a new run, against this one."""
        start, old = self._viewer.start, self._log.inputs
        old.partial |= old.running
        old.stop()
        old.block()
        log = Log(open_inputs([], command=command, live=True), start.setup)
        for earlier in start.baseline.logs if start.baseline else ():
            earlier.inputs.close()
        baseline = Baseline(self._log)
        whole = list(command) == list(start.command)
        baseline.same_tests = whole and not start.only_failed
        baseline.only_failed = not whole
        # Keep the filters that hide noise. The others would hide the new run's progress.
        quiet = tuple(each for each in self._document.filter.stack if each.hides)
        wanted = start.wanted._replace(stack=quiet)
        new = Viewer(log, start._replace(wanted=wanted, baseline=baseline, only_failed=not whole))
        new.document.look.wrap, new.on_end = self._look.wrap, _what_changed
        self._viewer.successor = new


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


def _what_changed(query: Query) -> str:
    changes = against(query, Kind.TEST)
    shown = (Change.FIXED, Change.NEWLY_FAILING, Change.STILL_FAILING, Change.NOT_RUN)
    told = " · ".join(f"{len(changes[what]):,} {what.lower()}" for what in shown if changes[what])
    return told and f"{told}; C lists them"
