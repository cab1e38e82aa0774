"""The rest of an error's line, which a tool or its author has wrapped onto the next ones."""

from itertools import islice, pairwise, takewhile

from logtui.parsers.errors.blocks.bodies import ENDS
from logtui.parsers.errors.blocks.passage import Passage, Said
from logtui.parsers.text.patterns import lazy

# Text is wrapped to a terminal's width, and a message rarely fills more lines than this.
MIN_WIDTH, MAX_WIDTH, MAX_WRAPPED = 20, 200, 12
# Shorter lines are often of one length by chance.
PAGE_WIDTH = 68
MAX_REMARK = 3

# No sentence ends in one of these.
_UNFINISHED = lazy(
    r"(?:,| (?:the|an?|of|to|in|on|at|by|for|from|with|and|or|but|that|which|is|are|was|were|be))$"
)
_OPEN_REMARK = lazy(r" \([a-z][^()]{0,100}+$")
_RULE = lazy(r"-{74}")  # Open MPI's
_SENTENCE_END = (".", "!", "?")


def unwrapped(passage: Passage) -> str:
    """What a tool wrapped onto the lines after the head, ready to append."""
    first = passage.head
    if not MIN_WIDTH <= len(first.text) <= MAX_WIDTH:
        return ""
    if rest := _to_the_bracket(passage) or _to_the_full_stop(passage):
        return rest
    lines = [first]
    for said in islice(passage, MAX_WRAPPED):
        if not said.words or said.indent != first.indent or not _goes_on(lines[-1], said):
            break
        lines.append(said)
    width = max(len(said.text) for said in lines)
    # A tool that leaves the space at a break shows where it cut a word instead.
    keeps_spaces = any(said.text.endswith(" ") for said in lines[:-1])
    full = [said for said in lines[:-1] if width - len(said.text) <= width // 5]
    fills_a_page = width >= PAGE_WIDTH and full[:2] == lines[:2]
    if not (keeps_spaces or fills_a_page or _UNFINISHED.search(first.words)):
        return ""
    rest = ""
    for above, said in pairwise(lines):
        if len(above.text) + 1 + len(said.words.split()[0]) <= width or width > MAX_WIDTH:
            break
        cut = keeps_spaces and not above.text.endswith(" ")
        rest += said.words if cut else f" {said.words}"
    return rest


def _to_the_bracket(passage: Passage) -> str:
    """A line that ends inside a remark in brackets goes on to its end."""
    if not _OPEN_REMARK.search(passage.head.words):
        return ""
    rest = ""
    for said in islice(passage, MAX_REMARK):
        rest += f" {said.words}"
        if ")" in said.words:
            return "" if "(" in rest else rest
    return ""


def _to_the_full_stop(passage: Passage) -> str:
    """A launcher's notice, under a rule, is prose that was wrapped by hand."""
    if not _RULE.fullmatch(next(passage.above(1), "")):
        return ""
    rest, above = "", passage.head
    for said in islice(passage, MAX_REMARK):
        if not said.words[:1].islower() or above.words.endswith((":", *_SENTENCE_END)):
            break
        rest, above = f"{rest} {said.words}", said
    if rest.endswith(":"):
        below = (s for s in islice(passage, MAX_WRAPPED) if s.line > above.line and s.words)
        rest += "".join(f" {s.words}" for s in takewhile(lambda s: s.indent > above.indent, below))
    return rest


def _goes_on(above: Said, said: Said) -> bool:
    listed = above.words[:4] == said.words[:4] or "   " in said.text.strip()
    if listed or above.words.endswith(_SENTENCE_END) or ENDS.match(said.words):
        return False
    return above.text.endswith(" ") or not said.words[0].isupper()
