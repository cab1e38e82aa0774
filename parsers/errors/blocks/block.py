"""The block that begins at a line: how far it goes, which line is its reason, and its message.

A message reads from the reason outwards: `Connection refused → Failed to load the context`.
"""

from itertools import islice
from typing import NamedTuple

from logtui.model import kinds
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.tree import Tree
from logtui.parsers.errors.blocks import additions, bodies
from logtui.parsers.errors.blocks.causes import (
    causes_above,
    causes_below,
    scripted_below,
    thrown_below,
)
from logtui.parsers.errors.blocks.passage import Passage, Said
from logtui.parsers.errors.blocks.shortening import fit, shorten, undecorated, without_progress
from logtui.parsers.errors.blocks.vagueness import is_bare, is_heading, is_stock, is_vague, says_why
from logtui.parsers.errors.blocks.wordings import passes_on
from logtui.parsers.errors.blocks.wrapped_lines import unwrapped
from logtui.parsers.errors.frames import is_frame

LED_TO = " → "
# The frames and indented lines under an error are followed this far.
MAX_EXTENT = 120

# The messages of these can have lines that are not indented.
_RAISED = frozenset({kinds.EXCEPTION, "assertion", "collection-error"})
_KEYED = ("help:", "symbol:", "reason:", "required:", "did you")


class ErrorBlock(NamedTuple):
    head: int  # its first line
    last: int
    line: int  # of its reason: the innermost part that has something to say
    message: str


def read_block(tree: Tree, start: FailureLine) -> ErrorBlock:
    """`start` is the block's first line, with the message and kind that this line alone has."""
    passage = Passage(tree, start.line)
    block = _inwards(tree, start, passage)
    message = additions.with_file(undecorated(block.message), passage)
    message = shorten(additions.with_signal(message), MAX_MESSAGE)
    return block._replace(head=start.line, last=_last_line(passage, block.last), message=message)


def _inwards(tree: Tree, start: FailureLine, passage: Passage) -> ErrorBlock:
    message = without_progress(_uncut(tree, start.line, start.message))
    block = ErrorBlock(start.line, start.line, start.line, message)
    outer, scripted, _ = message.partition(" in the TorchScript interpreter.")
    if scripted and (raised := scripted_below(passage)):
        return _caused(tree, block._replace(message=outer + scripted), [raised])
    if start.chain:
        causes, interrupted = causes_above(message, start.chain)
        if causes:
            return _caused(tree, block, causes, marked=False)
        block = _with_body(block, start.kind, passage)
        handling = [block.message, interrupted.text] if interrupted else [block.message]
        return block._replace(message=fit(handling, "; while handling "))
    if is_vague(message) and (thrown := thrown_below(passage)):
        return _caused(tree, block, [thrown, *causes_below(Passage(tree, thrown.line))])
    if causes := list(causes_below(passage)):
        return _caused(tree, block, causes)
    if row := bodies.first_row(passage):
        cells = ": ".join(filter(None, (cell.strip() for cell in row.words.split(row.words[0]))))
        return _led_to(block._replace(message=message.strip("|│ ")), row.line, row.line, cells)
    head = passage.head.words
    if head and message.startswith(head) and is_heading(message):
        block = block._replace(message=head)
    elif not _ends_as(message, head):
        return block  # its parser has put it together from several lines
    if start.kind == kinds.TEST_FAILURE and (lines := bodies.reason_for_test(passage)):
        inner = _inwards(
            tree, FailureLine(*lines[0][:2], "assertion"), Passage(tree, lines[0].line)
        )
        return _led_to(block, inner.line, inner.last, " ".join(inner.message.split()))
    return _with_body(block, start.kind, passage)


def _uncut(tree: Tree, line: int, message: str) -> str:
    """Parsers keep the start of a long line. What matters may be at its end."""
    if len(message) < MAX_MESSAGE - 1:
        return message
    text = tree.lines.text(line)
    start = text.find(message)
    return message if start < 0 else text[start:].rstrip()


def _ends_as(message: str, line: str) -> bool:
    words = " ".join(message[-MAX_MESSAGE:].split())
    return bool(line) and (line.endswith(words) or words.endswith(line))


def _caused(tree: Tree, outer: ErrorBlock, causes: list[Said], marked: bool = True) -> ErrorBlock:
    """The deepest cause leads, unless it is a bare name and one around it has a message."""
    last = max(outer.last, causes[-1].line)
    while causes and is_bare(causes[-1].words):
        if all(map(is_vague, [outer.message, *(said.words for said in causes)])):
            break
        causes = causes[:-1]
    if not causes:
        return outer._replace(last=last)
    *between, deepest = causes
    line = deepest.line
    inner = ErrorBlock(line, line, line, _uncut(tree, line, deepest.text))
    inner = _with_body(inner, "", Passage(tree, deepest.line), marked)
    # The cause around the deepest often names what the deepest only describes.
    parts = [inner.message.removesuffix(" {"), *(said.words for said in between[-1:])]
    return _led_to(outer, inner.line, max(last, inner.last), *parts)


def _led_to(outer: ErrorBlock, line: int, last: int, *inner: str) -> ErrorBlock:
    return outer._replace(line=line, last=last, message=led_to(*inner, outer.message))


def led_to(reason: str, *outer: str) -> str:
    """A reason, and the errors around it that do not merely repeat it."""
    parts = [reason]
    for message in outer:
        if parts[-1] not in message and message not in parts[-1]:
            parts.append(message.removeprefix("Caused by: ").rstrip(":{ "))
    return fit(parts, LED_TO)


def _with_body(block: ErrorBlock, kind: str, passage: Passage, marked: bool = False) -> ErrorBlock:
    """`marked`: its line begins with the mark of a cause, so the lines under it are its own."""
    message = block.message
    if source := additions.with_source(message, passage):
        return block._replace(message=source)
    if kind == kinds.ANNOTATION and (lines := bodies.unstamped(passage)):
        return _joined(block, lines)
    heads_lines = is_heading(message) or (passage.is_marked and is_vague(message))
    if not heads_lines and (rest := unwrapped(passage)):
        return block._replace(message=message + rest)
    may_have_details = not marked and not message.endswith(":")
    if may_have_details and (lines := list(bodies.details(passage, is_stock(message)))):
        return _joined(block, lines, apart=not is_stock(message))
    vague = is_vague(message) or passes_on(message)
    if says_why(message) and not (marked or vague):
        return block
    lines = bodies.body_of(passage, message, vague and (kind in _RAISED or passage.is_marked))
    if (vague or (kind in _RAISED and lines)) and not any(says_why(s.words) for s in lines):
        lines += bodies.reason_below(passage, lines[-1].line if lines else block.line)
    return _joined(block, lines) if lines else block


def _joined(block: ErrorBlock, lines: list[Said], apart: bool = False) -> ErrorBlock:
    """The message with its body. `apart`: the body does not go on with the message's sentence."""
    message, first = block.message.removesuffix(";"), lines[0].words
    if apart:
        flows = message.endswith((".", "!", ":"))
    else:
        flows = not message[-1:].isalnum() or is_stock(message) or first[0].islower()
    joint = " " if flows and not first.startswith(_KEYED) else "; "
    whole = message + joint + " ".join(said.words for said in lines)
    inner = bodies.conclusion(lines) if len(whole) > MAX_MESSAGE else []
    if not inner and passes_on(message):
        inner = bodies.reason_among(lines)
    if inner:
        reason = " ".join(said.words for said in inner)
        return _led_to(block, inner[0].line, lines[-1].line, reason)
    return block._replace(last=lines[-1].line, message=shorten(whole, MAX_MESSAGE, tail=False))


def _last_line(passage: Passage, last: int) -> int:
    """Beyond the lines that gave the message, a block has its frames and indented lines."""
    for said in islice(passage, MAX_EXTENT):
        if said.line <= last or not said.words:
            continue
        if said.indent <= passage.head.indent and not is_frame(said.words):
            break
        last = said.line
    return last
