"""The overview's sections, from the top down. One with nothing to say gives no rows."""

from logtui.tui.overview import cause
from logtui.tui.overview.items import Section

SECTIONS = (Section(cause.items),)
