"""Whether a message says why something failed, and how to fit it into a row.

One of several parts reads from the reason outwards: `Connection refused → Failed to load`.
"""

from logtui.model.failure import MAX_MESSAGE
from logtui.parsers.text.patterns import lazy

# The start of a message says what it is, and its end says why.
MAX_READ = 500
# A sentence of more words than this has something to say, whatever its words.
MAX_VAGUE_WORDS = 14
# Of a line of megabytes, this much of each end is looked at.
MAX_CONSIDERED = 20_000
GAP, LED_TO = " … ", " → "
# Each part of a message that has several keeps this much.
LEAST_ROOM = 120

_WHY = lazy(
    r"(?i)\b(?:not? (?!\w++ successfully|(?:compile|solve|build|install|complete)\b|resolve$)"
    r"[\w'\"`]|nothing|none\b|never|denied|refused|reset|rejected|declined"
    r"|forbidden|missing|invalid|illegal|bad |wrong|(?:un)?expected|undefined|unresolved|unknown "
    r"(?!error)|unsupported|unrecogni|unauthori|unavailable|unreachable|unsatisf|incompatible"
    r"|timed? ?out|already|exceed|too (?!many (?:retr|err|fail|attem))|mismatch|conflict|out of "
    r"|violat|expired|must |require[sd]?\b(?! by)"
    r"|because|due to (?!\d|prev)|killed|segmentation|corrupt|would reformat"
    r"|(?:cannot|unable to|failed to) (?:find|locate|resolve|open|connect|import|read|access|stat"
    r"|allocate))"
    r"|\wn't\b(?! \w++ successfully)|(?:status|code|http|error)\W{1,3}[45]\d\d\b"
    r"|\b[45][0-2]\d (?-i:[A-Z][a-z]{2})|[^=!<>][=!<>]=(?!=)"
)
_ONLY_THAT = lazy(
    r"(?i)(?<![\w/.-])(?:fail(?:ed|ure|s)?|errors?|exception|panicked|aborted|crashed|died"
    r"|unsuccessful\w*+|unknown_error|could not|unable to|cannot|went wrong)"
    r"(?![\w/-]|\.\w)"
)
_BARE = lazy(r"[\w.$]{0,200}(?:Error|Exception|Failure|Iteration)(?:: null)?")
_HEADING = lazy(
    r"\d++\)|\w++ aborted!|\W*+(?:[A-Z]++ ){0,2}?(?i:(?:fatal )?(?:io )?error)(?:\W*+|: \([^)]++\))"
    r"|error: [a-z]++(?:-[a-z]++){2,}+"  # pip's names for its errors
)
# The same for every failed check of its sort.
_STOCK_PHRASE = lazy(
    r"expect\(\w++\)\.|assertion `left [=!]= right` failed$|assertion failed: `\(left [=!]= right"
    r"|Expected equality of these values:|Value of: |mismatched types|\bassert (?:False|None)$"
    r"|(?:Tensor-likes|Scalars|Arrays) are not \w++( \w++)?!?$|ResolutionImpossible"
    r"|could not be resolved to an installable|unable to resolve dependency tree"
    r"|NCCL error in: |No solution found"
    r"|have conflicting dependencies|\bassert -?\d++ [=!]= -?\d++$"
)
# What follows this is the same for every error of its sort.
SPECULATION = lazy(
    r"(?i)(?:^ *+|(?<=\. ) *+)(?:(?:possible|common) (?:reasons|causes|solutions|fixes)"
    r"|you can try|(?:please )?try (?:the following|one of|these))\b[^.:]{0,80}+:$"
)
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


def is_heading(message: str) -> bool:
    return message.endswith((":", ": {", ": [")) or bool(_HEADING.fullmatch(message))


def says_why(message: str) -> bool:
    return bool(_WHY.search(message[:MAX_READ])) and not is_stock(message)


def is_vague(message: str) -> bool:
    """`Deployment failed`, `error: proc macro panicked`, a heading or a stock phrase."""
    message = message[:MAX_READ]
    if is_heading(message) or is_bare(message) or is_stock(message):
        return True
    clauses = message.split(": ")
    # A last clause of one word is the thing that failed, unless all before it is a label.
    names_it = len(clauses) > 1 and " " not in clauses[-1] and clauses[-2].count(" ") > 1
    last_clause = " ".join(clauses[-2:]) if names_it else clauses[-1]
    if last_clause.count(" ") >= MAX_VAGUE_WORDS or _WHY.search(message):
        return False
    return bool(_ONLY_THAT.search(last_clause))


def is_stock(message: str) -> bool:
    return bool(_STOCK_PHRASE.search(message[:MAX_READ]))


def is_bare(message: str) -> bool:
    """Whether it is an exception's name, with no message."""
    return bool(_BARE.fullmatch(message))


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


def led_to(reason: str, *outer: str) -> str:
    """A reason, and the errors around it that do not merely repeat it."""
    parts = [reason]
    for message in outer:
        if parts[-1] not in message and message not in parts[-1]:
            parts.append(message.removeprefix("Caused by: ").rstrip(":{ "))
    return fit(parts, LED_TO)


def _elided(bulk: str) -> str:
    return bulk if _TELLING.search(bulk) else f"{bulk[:_KEPT_OF_BULK]}…{bulk[-1]}"
