r"""How the outer layers of a line are spelt: its envelope, and its escapes.

    2026-01-02T03:04:05Z   web-1  |   [rank3]:   2026-01-02 03:04:05,678   ValueError: no tiles
          envelope           stream    speaker       the program's clock        payload

These are pieces of patterns. A bulk reader may encode any of them and run it on bytes.
`envelope` is the plain reader of these layers, and `prefixes` spells the next two.
"""

import re

DATE = r"\d{4}-\d\d-\d\d"
TIME = r"\d\d:\d\d:\d\d"
ZONE = r"(?:Z|[+-]\d\d:?\d\d)"
STAMP = rf"{DATE}T{TIME}(?:\.\d{{1,9}}+|){ZONE}"
# GitHub's and Azure's stamps all have this form, so their parts are found without a pattern.
FIXED_STAMP = b"2026-01-02T03:04:05.1234567Z "

LINE_END = r"(?=\r*+$)"
# A byte order mark, or whatever a wrong code page made of it.
DAMAGED_MARK = r"(?:[^\x00-\x7f]|\?){0,27}+"
# The job and the step, as `gh run view --log` prints them. Neither has a time in it.
COLUMNS = (
    r"(?![^\t\n:]{0,80}+:\d\d:\d\d)(?P<job>[^\t\n]{1,300}+)\t"
    rf"(?P<step>[^\t\n]{{0,500}}+)(?<!{TIME})\t"
)
# GitLab's stream, with `+` where it goes on; Kubernetes', with a Full line or a Partial one.
_PIPE = rf"(?:[0-9a-f]{{2}}[OE]|std(?:out|err) [FP])(?:[ +]|{LINE_END})"
# A program's own clock is rarely this fine, so this is the envelope of a log within a log.
_INNER = rf"{DAMAGED_MARK}{DATE}T{TIME}\.\d{{7,9}}+{ZONE}(?: |{LINE_END})"
_PHASE = "(?:task|taskcluster|setup|vcs|fetches|cache|volume)"
_DATED = (
    rf"(?P<stamp>{STAMP})(?: (?:{_PIPE}|)|{LINE_END})"
    # Jenkins, Buildkite's downloads, and Taskcluster with the name of a phase.
    rf"|\[(?:{_PHASE} |)(?P<bracketed>{STAMP})\](?: |{LINE_END})"
    r"|\x1b?_bk;t=(?P<milliseconds>\d{13})\x07?"  # Buildkite
    # GitHub's web page.
    rf"|[A-Z][a-z]{{2}}, (?P<spelt>\d\d [A-Z][a-z]{{2}} \d{{4}} {TIME} GMT)(?: |{LINE_END})"
)
_TIME_OF_DAY = rf"(?P<clock>{TIME})(?:  ?+|{LINE_END})"  # Jenkins' console page
ENVELOPE = rf"{DAMAGED_MARK}(?:{_DATED}|{_TIME_OF_DAY})(?:{_INNER}|)"

COLOUR = r"\x1b\[[0-9;:]{0,128}+m"
# Some tools store ESC as two characters, or as the symbol for it.
SPELT_ESCAPES = ("^[", "␛")
# What follows ESC in a colour, an erasure or a move of the cursor.
SEQUENCE = r"\[[0-9;:?]{0,128}[A-Za-z]"
ESCAPE = rf"(?:\x1b|{'|'.join(map(re.escape, SPELT_ESCAPES))})"
# A foreground or a background in any of the reds.
RED = r"\x1b\[(?:[0-9;]{0,20};)?(?:31|91|41|38;5;(?:9|1|196))(?:;[0-9;]{0,20})?m"


def uncaptured(source: str) -> str:
    """The same pattern without its named groups, for use inside another."""
    return re.sub(r"\(\?P<\w+>", "(?:", source)


def envelope_of_length(length: int) -> bytes:
    """A pattern for the lines after one whose text starts there. The commonest are far quicker."""
    return _COMMONEST.get(length) or _ANY_ENVELOPE


_ANY_ENVELOPE = f"(?m:{uncaptured(ENVELOPE)}|)".encode()
# With any columns. A bare time of day may be only the start of a longer prefix.
DATED_ENVELOPE = uncaptured(
    rf"(?:{COLUMNS}(?={DAMAGED_MARK}{DATE}T)|){DAMAGED_MARK}(?:{_DATED})(?:{_INNER}|)"
)
_COMMONEST = {0: b"(?:)", len(FIXED_STAMP): f"(?m:{STAMP}(?: |{LINE_END}))".encode()}
