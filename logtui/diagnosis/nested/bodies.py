"""The body of an error: the rest of a wrapped line, what is under a heading, and its details.

CMake Error at CMakeLists.txt:9 (message):       Pear.java:4: error: cannot find symbol
  libpear is too old                                     return ripe();
                                                                ^
expect(received).toBe(expected)                    symbol:   method ripe()
Expected: 3
"""

from collections.abc import Iterator
from itertools import islice, pairwise

from logtui.diagnosis.nested.causes import FRAME
from logtui.diagnosis.nested.passage import Passage, Said
from logtui.diagnosis.vagueness import is_heading
from logtui.parsers.errors.traceback_reader import HEADING
from logtui.parsers.text.patterns import lazy

# A resolver explains itself at length, and concludes at the end.
MAX_BODY = 200
# Keyed details come this soon after their error, beyond its quoted source.
MAX_DETAIL_LINES = 14
# Lines that are not indented are less surely part of the error.
MAX_PARAGRAPH = 12
# Text is wrapped to a terminal's width, and a message rarely fills more lines than this.
MIN_WIDTH, MAX_WIDTH, MAX_WRAPPED = 20, 200, 12

_DETAIL = lazy(
    r"(?:= )?(?:symbol|location|reason|required|found|help|left|right"
    r"|(?:Expected|Received|Actual|But was|Locator)[\w ]{0,20}?|expected|actual|got) *+: ++\S"
)
_DIFFERENCE = lazy(r"[-+] ++(?!Expected|Received)\S|(?:Timeout|Error): ")
_LABELLED_CARET = lazy(r"(?:\| )?[ |]*+\^++ (?=[a-z`])")
_CARET = lazy(r"[\^~| -]*\^[\^~| -]*+")
# Quoted source, rules, and what tools say after any error.
_ASIDE = lazy(
    r"(?:> ?)?\d*+ ?[|│](?: |$)|--> |::: |[\W_]*+$|\S++:\d++: \w++$|\+ [a-z]"
    r"|[-+] (?:Expected|Received) ++[-+]"
    r"|(?i:(?:= )?(?:note: )?(?:for (?:more|further) |see (?:also|https?:)|run with |re-?run "
    r"|this error originates|use -v ))"
)
_ENDS = lazy(
    r"##\[|\[Pipeline\]|\* Try:|\[ *+(?:FAILED|OK|RUN|[-=]++) *+\]|\$ "
    r"|(?:g?make|ninja)(?:\[\d++\])?: |[-=_*]{20}|[-=_]{3,}+ \w|Call Stack \(|stack backtrace:"
)
_SENTENCE_END = (".", "!", "?")
_CONCLUSION = lazy(r"(?:And because|So, because|Thus,|Therefore,|The conflict is caused by)")


def unwrapped(passage: Passage) -> str:
    """What a tool wrapped onto the lines after the head, ready to append."""
    first = passage.head
    if not MIN_WIDTH <= len(first.text) <= MAX_WIDTH:
        return ""
    lines = [first]
    for said in islice(passage, MAX_WRAPPED):
        if not said.words or said.indent != first.indent or not _goes_on(lines[-1], said):
            break
        lines.append(said)
    width = max(len(said.text) for said in lines)
    # A tool that leaves the space at a break shows where it cut a word instead.
    keeps_spaces = any(said.text.endswith(" ") for said in lines[:-1])
    if not keeps_spaces and (len(lines) < 3 or width - len(first.text) > width // 5):
        return ""
    rest = ""
    for above, said in pairwise(lines):
        if len(above.text) + 1 + len(said.words.split()[0]) <= width or width > MAX_WIDTH:
            break
        cut = keeps_spaces and not above.text.endswith(" ")
        rest += said.words if cut else f" {said.words}"
    return rest


def _goes_on(above: Said, said: Said) -> bool:
    listed = above.words[:4] == said.words[:4] or "   " in said.text.strip()
    if listed or above.words.endswith(_SENTENCE_END) or _ENDS.match(said.words):
        return False
    return above.text.endswith(" ") or not said.words[0].isupper()


def details(passage: Passage, compares: bool) -> Iterator[Said]:
    """`symbol:`, `help:`, the compared values, and the words beside a caret."""
    lines = list(islice(passage, MAX_DETAIL_LINES))
    for said, below in zip(lines, [*lines[1:], passage.head], strict=False):
        words = said.words
        if _DETAIL.match(words) or (compares and _DIFFERENCE.match(words)):
            yield said._replace(text=words.removeprefix("= "))
        elif label := _LABELLED_CARET.match(words):
            if words[label.end() :] not in passage.head.words:
                yield said._replace(text=words[label.end() :])
        elif FRAME.match(words) or _is_outside(passage, said, below):
            return


def body_of(passage: Passage, heading: str, runs_on: bool) -> list[Said]:
    """The lines under an error. `runs_on`: its message can have lines that are not indented."""
    lines = list(_block(passage, is_heading(heading), runs_on))
    below = [*lines[1:], passage.head]
    return [said for said, under in zip(lines, below, strict=False) if not _is_aside(said, under)]


def unstamped(passage: Passage) -> list[Said]:
    """A CI system puts the time only on the first line of a message that has several."""
    if not passage.is_stamped(passage.head.line):
        return []
    lines = []
    for said in islice(passage, MAX_BODY):
        if passage.is_stamped(said.line):
            break
        lines.append(said)
    return [said for said in lines if not (_ASIDE.match(said.words) or FRAME.match(said.words))]


def _block(passage: Passage, heading: bool, runs_on: bool) -> Iterator[Said]:
    indent = passage.head.indent
    begun = parted = indented = False
    flush = 0  # lines that are not indented
    for said in islice(_without_frames(passage), MAX_BODY):
        words = said.words
        if not any(map(str.isalnum, words)) and not (begun and _ENDS.match(words)):
            parted = begun or not heading
        elif FRAME.match(words) or (_ENDS.match(words) and said.indent <= indent):
            return
        elif said.indent > indent or _ASIDE.match(words):
            indented |= not begun
            begun = True
        elif _is_level_with(passage, said) and (heading or runs_on) and not indented:
            flush += 1
            if flush > MAX_PARAGRAPH or (parted and begun and not said.in_margin):
                return
            begun, parted = True, False
        else:
            return
        yield said


def _without_frames(passage: Passage) -> Iterator[Said]:
    """Of a Python traceback that is quoted in the body, only the exception is left."""
    indent = None
    for said in passage:
        if HEADING in said.text:
            indent = said.indent
        elif indent is None or (said.words and said.indent <= indent):
            indent = None
            yield said


def _is_level_with(passage: Passage, said: Said) -> bool:
    return said.in_margin or not passage.margin


def _is_outside(passage: Passage, said: Said, below: Said) -> bool:
    return said.indent <= passage.head.indent and not _is_aside(said, below)


def _is_aside(said: Said, below: Said) -> bool:
    return bool(_ASIDE.match(said.words) or _CARET.fullmatch(below.words))


def conclusion(lines: list[Said]) -> list[Said]:
    """The last step of a resolver's reasoning, if the lines are one."""
    starts = [index for index, said in enumerate(lines) if _CONCLUSION.match(said.words)]
    return lines[starts[-1] :] if starts else []
