"""Lines that a tool only quotes or lists. Whatever they say, the tool is not saying it.

@@ -3,2 +3,2 @@              usage: pick [--on-error fail]      Pending:
-raise Error('no pears')       --force   never fail               1) ships abroad
+raise Error("no pears")                                             Failure/Error: ship
"""

from collections.abc import Iterable, Iterator

from logtui.model import kinds
from logtui.parsers.errors.blocks.wordings import MAX_READ, wording_of
from logtui.parsers.text.patterns import lazy

_HUNK = lazy(r"@@ -\d{1,9}(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")
# rustfmt's hunks give no sizes.
_LOOSE_HUNK = lazy(r"Diff in \S")
_USAGE = lazy(r"(?i)(?:usage|synopsis):|(?:\w{1,12} )?(?:options|arguments|flags|commands):$")
# What follows this is the same for every error of its sort.
SPECULATION = lazy(
    r"(?i)(?:^ *+|(?<=\. ) *+)(?:(?:possible|common) (?:reasons|causes|solutions|fixes)"
    r"|you can try|(?:please )?try (?:the following|one of|these))\b[^.:]{0,80}+:$"
)
_NPM = lazy(r"^npm (?:error|ERR!) ?")
# Runners list their skipped tests just as they list the failed ones.
_SKIPS_BEGIN = lazy(r"Pending:|There w\w++ \d++ (?:skipped|incomplete|risky)|\s*+\d++\) Skipped:")
_SKIPS_END = lazy(r"Finished in |OK, but|\s*+\d++\) (?:Failure|Error):|\d++ (?:runs|tests), ")

Output = Iterable[tuple[int, str]]


def unquoted(output: Output) -> list[tuple[int, str]]:
    """The numbered lines that are left, without the blank ones."""
    return list(_without_skips(_without_usage(_without_hunks(output))))


def _without_hunks(output: Output) -> Iterator[tuple[int, str]]:
    """A hunk's head gives its size. The tool's other stream may print in the middle of it."""
    old = new = 0
    loose = False
    for line, text in output:
        mark = text[:1] or " "
        if hunk := _HUNK.match(text):
            old, new = int(hunk[1] or 1), int(hunk[2] or 1)
        elif mark in " +-" and (loose or old > 0 or new > 0):
            old, new = old - (mark != "+"), new - (mark != "-")
        else:
            loose = bool(_LOOSE_HUNK.match(text))
            if _is_an_ending(text):  # the diff was cut short
                old = new = 0
            yield line, text


def _without_usage(output: Output) -> Iterator[tuple[int, str]]:
    listing = False
    for line, text in output:
        words = _NPM.sub("", text)
        if not text.strip() or (listing and words[:1] in " \t-["):
            continue
        listing = is_usage(words) or (words.endswith(":") and bool(SPECULATION.search(words)))
        yield line, text


def _without_skips(output: Output) -> Iterator[tuple[int, str]]:
    skipping = False
    for line, text in output:
        if skipping:
            skipping = not _SKIPS_END.match(text) and not _is_an_ending(text)
        else:
            skipping = bool(_SKIPS_BEGIN.match(text))
        if not skipping:
            yield line, text


def is_usage(text: str) -> bool:
    return bool(_USAGE.match(text))


def _is_an_ending(text: str) -> bool:
    return wording_of(text[:MAX_READ]).kind == kinds.GAVE_UP
