"""Fits a long line into a message, and keeps the part that matters."""

from logtui.model.failure import MAX_MESSAGE
from logtui.parsers.errors.blocks.vagueness import says_why
from logtui.parsers.text.patterns import lazy

# Of a line of megabytes, this much of each end is looked at.
MAX_CONSIDERED = 20_000
GAP = " … "
# Each part of a message that has several keeps this much.
LEAST_ROOM = 120

# tqdm's bar, and the spinners and rules of others, where an error was printed right after it.
_BAR = lazy(
    r"\d%\|[^|\n]{0,300}+\| ?[\d.]++\w{0,2}+/[\d.]++\w{0,2}+ \[[^\]\n]{0,400}+\]"
    r"|\dit \[\d[^\]\n]{0,400}+\]|[━█]{10,}+(?: [\d./:%kKMGiB]++(?:/s)?| eta)*+"
)
_DECORATION = lazy(
    r"^(?:E {3}|│ (?!.*│)|Caused by: |\* What went wrong: |={3,}+ )|(?<= → )│ "
    r"| → \* What went wrong$| ={3,}+$"
)
_WORDS = lazy(r"[A-Za-z]{3}")
# A dump of data or a command line: the inside of brackets, where it is long.
_BULK = lazy(r"\[[^\[\]]{100,}+\]|\{[^{}]{100,}+\}")
_KEPT_OF_BULK = 40
_TELLING = lazy(r"(?i)\b(?:error|message|reason|detail|status_code|caused by|stderr)\W{0,2}[:=]")


def without_progress(text: str) -> str:
    """A line without the progress bars that are glued before it."""
    end = max((bar.end() for bar in _BAR.finditer(text, 0, MAX_CONSIDERED)), default=0)
    return text[end:].lstrip() if end and _WORDS.search(text, end) else text


def undecorated(message: str) -> str:
    """Without the margins, rules and headings that are the same around any error."""
    return _DECORATION.sub("", message) or message


def shorten(text: str, room: int, tail: bool = True) -> str:
    """First dumps of data go, then the middle: a line names its error first, and ends in why."""
    if len(text) <= room:
        return text
    if len(text) > 2 * MAX_CONSIDERED:
        text = text[:MAX_CONSIDERED] + GAP + text[-MAX_CONSIDERED:]
    text = _BULK.sub(lambda bulk: _elided(bulk[0]), text)
    if len(text) <= room:
        return text
    head = room * 2 // 5
    kept = room - head - len(GAP)
    telling = _TELLING.search(text, head)
    # Where the start has said why, the end is mostly advice.
    if not tail or (says_why(text[: room // 2]) and not telling):
        return text[: room - 1] + "…"
    start = min(telling.start() if telling else len(text), len(text) - kept)
    if start - head < kept // 2:
        return text[: room - 1] + "…"
    return text[:head] + GAP + text[start : start + kept]


def fit(parts: list[str], joint: str) -> str:
    """The parts as one message. The first has the most room."""
    room = MAX_MESSAGE - len(joint) * (len(parts) - 1)
    fitted = []
    for index, part in enumerate(parts):
        later = sum(min(len(other), LEAST_ROOM) for other in parts[index + 1 :])
        fitted.append(shorten(part, room - later, tail=not index))
        room -= len(fitted[-1])
    return joint.join(fitted)


def _elided(bulk: str) -> str:
    return bulk if _TELLING.search(bulk) else f"{bulk[:_KEPT_OF_BULK]}…{bulk[-1]}"
