"""Colours and symbols. They are the terminal's own colours, so light and dark themes both work."""

import os

from rich.style import Style

from logtui.model.jobs import JobStatus
from logtui.model.status import Status

MONOCHROME = bool(os.environ.get("NO_COLOR"))

PLAIN = Style()
BOLD = Style(bold=True)
DIM = Style(dim=True)
UNDERLINE = Style(underline=True)
RED = Style(color="red")
GREEN = Style(color="green")
YELLOW = Style(color="yellow")
CYAN = Style(color="cyan")
CAUSE = Style(color="red", bold=True, dim=False)
WARNING = YELLOW + BOLD
STATE = CYAN + BOLD
FOUND = BOLD + UNDERLINE
CARET = Style(reverse=True)


def _badge(text: str, ground: str) -> Style:
    return Style(reverse=True) if MONOCHROME else Style(color=text, bgcolor=ground)


# Badges take fixed colours of the 256, so that their contrast does not depend on the theme.
CURSOR = _badge("color(231)", "color(24)") + Style(dim=False)
CURSOR_ON_FAILURE = _badge("color(231)", "color(88)") + Style(dim=False)
SELECTED = _badge("color(231)", "color(60)") + Style(dim=False)
MATCH = Style(underline=True, bold=True) if MONOCHROME else _badge("color(16)", "color(220)")
NOTICE = _badge("color(16)", "color(222)")
BADGE_RED = _badge("color(231)", "color(160)") + BOLD
BADGE_GREEN = _badge("color(231)", "color(28)") + BOLD
BADGE_YELLOW = _badge("color(16)", "color(214)") + BOLD
BADGE_BLUE = _badge("color(231)", "color(25)") + BOLD
BADGE_GREY = _badge("color(231)", "color(241)") + BOLD

STATUS = {
    Status.NONE: ("  ", PLAIN),
    Status.PASSED: ("✓ ", GREEN),
    Status.FAILED: ("✗ ", CAUSE),
    Status.ERROR: ("✗ ", CAUSE),
    Status.CRASHED: ("✗ ", CAUSE),
    Status.SKIPPED: ("- ", DIM),
    Status.XFAILED: ("x ", DIM),
    Status.XPASSED: ("X ", YELLOW),
    Status.FLAKY: ("~ ", WARNING),
    Status.UNFINISHED: ("… ", YELLOW),
}
JOB_STATUS = {
    JobStatus.FAILED: STATUS[Status.FAILED],
    JobStatus.CANCELLED: ("⊘ ", YELLOW),
    JobStatus.UNFINISHED: STATUS[Status.UNFINISHED],
    JobStatus.UNKNOWN: ("? ", YELLOW),
    JobStatus.PASSED: STATUS[Status.PASSED],
    JobStatus.SKIPPED: STATUS[Status.SKIPPED],
}
_REMOVED, _ADDED = (Style(color=colour, bold=False) for colour in ("red", "green"))
DIFF = {"-": _REMOVED, "+": _ADDED, "actual": _REMOVED, "expected": _ADDED}
GREYED = Style(color="default", bold=False, dim=True)
CHANGED_WORD = Style(underline=True) if MONOCHROME else Style(reverse=True)
LEVEL = {"E": CAUSE, "W": WARNING}
MARK = ("◆", Style(color="magenta", bold=True))
RUNNING = ("● ", CYAN)

# Mid-tones that read on black and on white, with neighbours far apart, and no red.
_RANKS = [Style(color=f"color({n})") for n in (33, 172, 35, 170, 37, 136, 105, 70)]


def legible(style: Style | None) -> Style:
    """Tools print asides in black or bright black, which a dark terminal would not show."""
    if style and style.color and style.color.number in (0, 8) and not style.bgcolor:
        return style + GREYED
    return style or PLAIN


def seen(words: str) -> tuple[str, Style]:
    """In how many earlier runs a failure was seen. A new one stands out."""
    return words, WARNING if words == "new" else DIM


def of_rank(rank: int) -> Style:
    return _RANKS[rank % len(_RANKS)]
