"""The body of an error: what is under a heading, and its details.

CMake Error at CMakeLists.txt:9 (message):       Pear.java:4: error: cannot find symbol
  libpear is too old                                     return ripe();
                                                                ^
expect(received).toBe(expected)                    symbol:   method ripe()
Expected: 3
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, dropwhile, islice, pairwise, takewhile

from logtui.model import kinds
from logtui.parsers.errors.blocks import wordings
from logtui.parsers.errors.blocks.messages import SPECULATION, is_heading, is_vague, says_why
from logtui.parsers.errors.blocks.passage import Passage, Said
from logtui.parsers.errors.blocks.wordings import MAX_READ, NEUTRAL, Force, wording_of
from logtui.parsers.errors.frames import is_frame
from logtui.parsers.errors.traceback_reader import HEADING
from logtui.parsers.text.patterns import lazy

# A resolver explains itself at length, and concludes at the end.
MAX_BODY = 200
# Its conclusion gets this many characters, if it has several steps.
CONCLUDED = 380
# Keyed details come this soon after their error, beyond its quoted source.
MAX_DETAIL_LINES = 14
# Lines that are not indented are less surely part of the error.
MAX_PARAGRAPH = 12
# Another stream can print this many lines between a heading and its body.
MAX_STRAYS = 40

_DETAIL = lazy(
    r"(?:= )?(?:symbol|location|reason|required|found|left|right"
    r"|help(?!: (?:for further|to override))"
    r"|(?:Expected|Received|Actual|But was|Locator)[\w ]{0,20}?|expected|actual|got) *+: ++\S"
)
_DIFFERENCE = lazy(r"[-+] ++(?!Expected|Received|actual - )\S|(?:Timeout|Error): ")
_LABELLED_CARET = lazy(r"[ |_-]*+\^++[ -]*+(?<= )(?=[a-z`])")
_CARET = lazy(r"[\^~| -]*\^[\^~| -]*+")
# Quoted source, rules, and what tools say after any error.
_ASIDE = lazy(
    r"(?:> ?)?\d*+ ?[|│](?: |$)|--> |::: |[\W_]*+$|\S++:\d++: \w++$"
    r"|[-+] (?:Expected|Received|actual) ++[-+]|(?:cargo:|hint: |--- std)"
    r"|\d++ (?:did not run|passed|failed|skipped|flaky|interrupted)(?: \(|$)"
    r"|= (?:help: (?:to override|for further)|note: `[-#])"
    r"|(?i:(?:= )?(?:note: )?(?:for (?:more|further) |see (?:also|https?:)|run with |re-?run "
    r"|this error originates|use -v |a complete log|to see the full|-> \[help))"
)
_RAISED_AT = lazy(r"[^:]++:\d++: \w++")  # the last line of pytest's traceback
_LISTED = lazy(r"[-+*•] ")
_ECHOED = lazy(r"\s*+\+ [a-z]")
ENDS = lazy(
    r"##\[|\[Pipeline\]|\* Try:|\[ *+(?:FAILED|OK|RUN|[-=]++) *+\]|\$ "
    r"|(?:\w{1,12}+-make|g?make|ninja)(?:\[\d++\])?: "
    r"|[-=_*]{20}|[-=_]{3,}+ (?!std)\w|Call Stack \(|Fix the upstream|stack backtrace:"
)
_CONCLUSION = lazy(
    r"And because|So, because|Thus,|Therefore,|The conflict is caused by"
    r"|Could not resolve dependency:|Last error:"
)
# Its body is always indented, so a line that is not comes from another stream.
_INDENTS = lazy(r"\bCMake Error(?: \(dev\))?(?: at | in |:$)")
_EXPECTATION = lazy(
    r"(?i:expect|assert|not equal|not satisfied|\bgot:)|\w(?:Error|Exception)\b"
    r"|^\s*[Ee]rror: (?!\|)"
)
_TITLE = lazy(r"[|│] [A-Za-z ]++[|│]")
_COLUMN_NAMES = lazy(r"[|│](?: (?:[A-Z][a-z]++ )++[|│])++")


def details(passage: Passage, compares: bool) -> Iterator[Said]:
    """`symbol:`, `help:`, the compared values, and the words beside a caret."""
    lines = _until_speculation(islice(passage, MAX_DETAIL_LINES))
    for said, below in pairwise(chain(lines, [passage.head])):
        words, indented = said.words, said.indent > passage.head.indent
        if not indented and _RAISED_AT.fullmatch(words):
            return
        adds = words.startswith(("- ", "• ")) or (says_why(words) and not _is_aside(said, below))
        # pytest's differences repeat what its assertion has shown.
        listed = adds and indented and not (compares or passage.margin == "E" or is_frame(words))
        if listed or _DETAIL.match(words) or (compares and _DIFFERENCE.match(words)):
            yield said._replace(text=words.removeprefix("= "))
        elif label := _LABELLED_CARET.match(words):
            if words[label.end() :] not in passage.head.words:
                yield said._replace(text=words[label.end() :])
        elif is_frame(words) or not (indented or _is_aside(said, below)):
            return


def body_of(passage: Passage, heading: str, runs_on: bool) -> list[Said]:
    """The lines under an error. `runs_on`: its message can have lines that are not indented."""
    indents = is_heading(heading) and _INDENTS.search(heading)
    block = _indented(passage) if indents else _block(passage, is_heading(heading), runs_on)
    return _without_asides(passage, _until_speculation(block))


def _indented(passage: Passage) -> Iterator[Said]:
    """The first lines that are indented, whatever another stream printed before them."""
    begun, strays = False, 0
    for said in islice(_without_frames(passage), MAX_BODY):
        if said.words and said.indent > passage.head.indent:
            begun = True
            yield said
        elif said.words:
            strays += 1
            resumes = not begun or said.words.startswith("-- ")
            if not resumes or strays > MAX_STRAYS or _INDENTS.search(said.words):
                return


def _block(passage: Passage, heading: bool, runs_on: bool) -> Iterator[Said]:
    indent = passage.head.indent
    begun = parted = indented = False
    flush = 0  # lines that are not indented
    for said in islice(_without_frames(passage), MAX_BODY):
        words = said.words
        if not any(map(str.isalnum, words)) and not (begun and ENDS.match(words)):
            parted = begun or not heading
        elif is_frame(words) or (ENDS.match(words) and said.indent <= indent):
            return
        elif _ASIDE.match(words) or _ECHOED.match(said.text):
            pass
        elif said.indent > indent or (heading and _LISTED.match(words)):
            indented |= not begun
            begun = True
        elif (said.in_margin or not passage.margin) and (heading or runs_on) and not indented:
            flush += 1
            if flush > MAX_PARAGRAPH or (parted and begun and not said.in_margin):
                return
            begun, parted = True, False
        else:
            return
        yield said


def unstamped(passage: Passage) -> list[Said]:
    """A CI system puts the time only on the first line of a message that has several."""
    if not passage.is_stamped(passage.head.line):
        return []
    lines = takewhile(lambda said: not passage.is_stamped(said.line), islice(passage, MAX_BODY))
    return [said for said in lines if not (_ASIDE.match(said.words) or is_frame(said.words))]


def first_row(passage: Passage) -> Said | None:
    """Under the title of a table that is drawn with rules."""
    if not _TITLE.fullmatch(passage.head.words):
        return None
    rows = (said for said in islice(passage, 4) if said.words.startswith(("|", "│")))
    return next((row for row in rows if not _COLUMN_NAMES.fullmatch(row.words)), None)


def reason_for_test(passage: Passage) -> Said | None:
    """Under a failed test's name: what it expected or raised."""
    for said in islice(passage, MAX_DETAIL_LINES):
        text = said.text[:MAX_READ]
        if wordings.went_well(text) or wording_of(text).kind in (kinds.TEST_FAILURE, kinds.GAVE_UP):
            break
        if wordings.is_message(text) and _EXPECTATION.search(text):
            return said
    return None


def reason_below(passage: Passage, after: int) -> list[Said]:
    """Beyond the lines that are surely an error's: the first that says why, and those under it."""
    unread = _until_speculation(islice(_without_frames(passage), MAX_BODY))
    below = (s for s in unread if s.line > after and not s.words.startswith("cargo:"))
    bare = (said._replace(text=said.text.removeprefix("##[error]")) for said in below)
    near = islice(bare, MAX_DETAIL_LINES)
    own = takewhile(lambda said: not (ENDS.match(said.words) or is_frame(said.words)), near)
    lines = _without_asides(passage, own)
    return _from_first(lines, lambda words: bool(_CONCLUSION.match(words)) or _is_reason(words))


def reason_among(lines: list[Said]) -> list[Said]:
    """The first line of a body that is an error and says why, and those under it."""
    return _from_first(lines, lambda w: wording_of(w).force >= Force.LIKELY and _is_reason(w))


def conclusion(lines: list[Said]) -> list[Said]:
    """The last steps of a resolver's reasoning that fit, if the lines are one."""
    steps = [lines[index:] for index, said in enumerate(lines) if _CONCLUSION.match(said.words)]
    fitting = (rest for rest in steps if sum(len(said.words) + 1 for said in rest) <= CONCLUDED)
    return next(fitting, steps[-1] if steps else [])


def _is_reason(words: str) -> bool:
    wording = wording_of(words)
    if wording.kind == kinds.EXCEPTION:
        return not is_vague(words) and not _RAISED_AT.fullmatch(words)
    worded = wording.force >= Force.LIKELY or (wording is NEUTRAL and words.count(" ") > 4)
    return worded and says_why(words) and not wordings.doubts_about(words)


def _from_first(lines: list[Said], is_it: Callable[[str], bool]) -> list[Said]:
    rest = list(dropwhile(lambda said: not is_it(said.words[:MAX_READ]), lines))
    return _with_indented(*rest) if rest else []


def _with_indented(first: Said, *rest: Said) -> list[Said]:
    """A line, and those that are indented under it or that it heads."""
    if first.words.endswith(":") and rest and rest[0].indent == first.indent:
        return [first, *_with_indented(*rest)]
    return [first, *takewhile(lambda said: said.indent > first.indent, rest)]


def _until_speculation(lines: Iterator[Said]) -> Iterator[Said]:
    for index, said in enumerate(lines):
        if (found := SPECULATION.search(said.words)) and (index or found.start()):
            yield said._replace(text=" " * said.indent + said.words[: found.start()])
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


def _without_asides(passage: Passage, lines: Iterable[Said]) -> list[Said]:
    pairs = pairwise(chain(lines, [passage.head]))
    return [said for said, below in pairs if not _is_aside(said, below)]


def _is_aside(said: Said, below: Said) -> bool:
    return bool(
        _ASIDE.match(said.words) or _ECHOED.match(said.text) or _CARET.fullmatch(below.words)
    )
