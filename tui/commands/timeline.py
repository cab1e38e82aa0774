"""Commands that go by the clock: merging the sources in its order, and going to a time."""

from logtui.query.filtering.typed_time import NO_CLOCK, Moment, line_at
from logtui.query.rows.outline import Row, What
from logtui.query.rows.time_outline import TimeOutline
from logtui.query.times.clock import clock_of
from logtui.tui.commands.base import Base
from logtui.tui.prompts import Prompt


class TimelineCommands(Base):
    def by_time(self) -> None:
        document, lines = self._document, self._viewer.log.lines
        if not document.by_time and len(lines.sources) < 2:
            self._say("there is only one file, so there is nothing to merge")
        elif not document.by_time and not clock_of(lines).exists:
            self._say(NO_CLOCK)
        else:
            document.by_time = not document.by_time
            document.rebuild()

    def go_to_line(self) -> None:
        self._viewer.mode = Prompt("line or time ", self._go_to_typed)

    def _go_to_typed(self, text: str) -> None:
        lines, digits = self._viewer.log.lines, text.strip().replace(",", "")
        source = lines.locate(self._document.line)[0] if lines else 0
        if digits.isdecimal() and len(digits) <= 18:
            self._auto_cursor.pause()
            self._auto_cursor.go_to_line(source, int(digits))
            return
        try:
            moment = Moment(text)
        except ValueError:
            raise ValueError("type a line number, or a time such as 10:05 or +10m") from None
        time, outline = moment.on(clock_of(lines)), self._document.outline
        if time is None:
            raise ValueError(NO_CLOCK)
        self._auto_cursor.pause()
        if isinstance(outline, TimeOutline):
            self._document.go(outline.from_time(time))
        else:
            self._document.go_through_filter(Row(What.LINE, line_at(lines, source, time)))
