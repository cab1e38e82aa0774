"""Commands for fixing and trying again: open the file, run the command again, interrupt it."""

import signal
from collections.abc import Sequence
from functools import partial

from logtui.model.status import BAD
from logtui.model.tree import ROOT
from logtui.sources.base import InputError
from logtui.tui.commands.base import Base
from logtui.tui.prompts import Confirm, KeyChoice

_INTERRUPTED = "interrupted the command; q quits"


class LocalLoopCommands(Base):
    def open_source(self) -> None:
        from logtui.query.rows.source_places import places_for
        from logtui.tui.system.editor import Checkout, editor_words

        document = self._document
        places = places_for(document.query, document.cursor) if document.cursor else ()
        try:
            words = editor_words(*Checkout().first_found(places))
        except ValueError as error:
            self._say(str(error))
        else:
            self._say(self._app.lend_terminal(words))

    def run_again(self) -> None:
        if not self._viewer.start.command:
            self._say("only a command can be run again: start logtui with -- COMMAND")
        elif self._viewer.saving:
            self._say("still saving")
        elif self._viewer.log.inputs.running:
            question = "The command is still running. Stop it and run it again?"
            self._viewer.mode = Confirm(question, self._choose_tests)
        else:
            self._choose_tests()

    def interrupt(self) -> None:
        viewer, inputs = self._viewer, self._viewer.log.inputs
        if not viewer.start.command:
            self.run("quit")
        elif inputs.running:
            inputs.send_signal(signal.SIGINT)
            # Do not report changes at the end: an interrupted run proves no fix.
            viewer.on_end = lambda _: viewer.message.removeprefix(_INTERRUPTED)
            self._auto_cursor.open_at_end()
            self._say(_INTERRUPTED)
        else:  # a second Ctrl+c must not quit, and lose the tracebacks of the first
            self._say("the command has ended; R runs it again, and q quits")

    def _choose_tests(self) -> None:
        from logtui.tui.rerunning import only_failed

        command, counts = self._viewer.start.command, self._viewer.log.tree.counts(ROOT)
        narrower = only_failed(command) if any(counts[status] for status in BAD) else None
        if narrower is None:
            self._start(command)
            return
        everything, failed = partial(self._start, command), partial(self._start, narrower)
        answers = {**dict.fromkeys(("R", "a", "enter"), everything), "f": failed}
        self._viewer.mode = KeyChoice("Run again: R all tests, f only the failed", answers)

    def _start(self, command: Sequence[str]) -> None:
        from logtui.tui.rerunning import next_run

        try:
            self._app.show(next_run(self._viewer, command))
        except InputError as error:
            self._say(str(error))
