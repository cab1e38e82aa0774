r"""The note that PyTorch's tests add to an exception's message, on how to run the test again.

    To execute this test, run the following from the base repo dir:
        SOME_SETTING=1 python test_tiles.py TestTiles.test_split

    This message can be suppressed by setting PYTORCH_PRINT_REPRO_ON_FAILURE=0

A KeyError prints the repr of its message, so there it is all on one line, with `\n` between.
"""

from collections.abc import Sequence

from logtui.parsers.text.patterns import lazy

ENDING = "This message can be suppressed by setting PYTORCH_PRINT_REPRO_ON_FAILURE=0"
LINES = 4
_HEADING = "To execute this test"
_NEWLINE = r"\n"
_ESCAPED = lazy(r"\\([\\'\"])")


def command_in(texts: Sequence[str]) -> str:
    """Of the note that ends on the last of these lines, behind whatever prefix they share."""
    if _HEADING in texts[-1]:
        texts = _ESCAPED.sub(r"\1", texts[-1][texts[-1].index(_HEADING) :]).split(_NEWLINE)
    if len(texts) < LINES or (prefix := texts[0].find(_HEADING)) < 0:
        return ""
    command = texts[1][prefix:].strip()
    return command if "python " in command else ""


def without_note(message: str) -> str:
    """Its repr keeps its closing quote."""
    before, found, _ = message.partition(2 * _NEWLINE + _HEADING)
    if not found:
        return message
    quote = before.partition(": ")[2][:1]
    return before + quote if quote in "'\"" else before
