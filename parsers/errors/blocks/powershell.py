"""Undoes PowerShell's layout of errors.

Version 7 puts them in a gutter. Version 5 wraps a program's stderr to the console's width, and
puts a record after its first line:

    jam : error: there is no
    such jar
    At line:1 char:1
    + jam 2>&1
        + CategoryInfo          : NotSpecified: (error: there is no such jar:String) [], ...
        + FullyQualifiedErrorId : NativeCommandError
"""

from collections.abc import Iterable, Iterator

from logtui.parsers.text.patterns import lazy

MAX_RECORD = 14
# A record's longest line falls this much short of the width, as may a line that was edited.
SLACK = 8

# `At line:1 char:1`, in any language.
_PLACE = lazy(r"\w.{0,260}: ?\d++ [^\d:]{0,12}+: ?\d++ ?$")
_LAST = "    + FullyQualifiedErrorId"
_GUTTER = "     | "
_EMPTY = "System.Management.Automation.RemoteException"

Numbered = tuple[int, str]


def without_records(lines: Iterable[Numbered]) -> Iterator[Numbered]:
    held: list[Numbered] = []
    ended = False
    for line, text in lines:
        if held and text.startswith(_LAST):
            held = []
        elif held or _PLACE.match(text):
            held.append((line, text))
            if len(held) > MAX_RECORD or (len(held) == 2 and not text.startswith("+ ")):
                yield from held
                held = []
        elif not (ended and text == " "):
            yield line, "" if text == _EMPTY else text
        ended = text.startswith(_LAST)
    yield from held


def as_printed(lines: list[Numbered]) -> list[Numbered]:
    """A line that was wrapped is whole again, under the number of its first part."""
    lines = _out_of_gutters(lines)
    end = next((i for i, (_, text) in enumerate(lines) if text.startswith(_LAST)), None)
    if end is None:
        return lines
    record = [len(text) for _, text in lines[max(end - 4, 0) : end + 1]]
    width, above = max(record), ""
    whole: list[Numbered] = []
    for line, text in without_records(lines):
        if above.strip() and _was_wrapped(above, text, width):
            whole[-1] = whole[-1][0], whole[-1][1] + text
        else:
            whole.append((line, text))
        above = text
    return whole


def _out_of_gutters(lines: list[Numbered]) -> list[Numbered]:
    """The message looks like more of the source that is underlined above it."""
    whole: list[Numbered] = []
    underlined = begun = False
    for line, text in lines:
        if not (underlined and text.startswith(_GUTTER)):
            underlined, begun = text.startswith(_GUTTER) and set(text) == set(" |~"), False
            whole.append((line, text))
        elif begun:
            whole[-1] = whole[-1][0], f"{whole[-1][1]} {text.removeprefix(_GUTTER)}"
        else:
            begun = True
            whole.append((line, text.removeprefix(_GUTTER)))
    return whole


def _was_wrapped(above: str, text: str, width: int) -> bool:
    """It breaks after a space, which it keeps. Only a word longer than a line is cut."""
    if not text[:1].strip() or len(above) > width + SLACK:
        return False
    word = len(text.split()[0])
    if above.endswith(" "):
        return len(above) + word >= width - SLACK
    return len(above) >= width - SLACK and len(above.split()[-1]) + word > len(above)
