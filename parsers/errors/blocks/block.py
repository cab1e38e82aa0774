"""The block that begins at a line: how far it goes, which line is its reason, and its message."""

from itertools import islice
from typing import NamedTuple

from logtui.model import kinds
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.tree import Tree
from logtui.parsers.errors.blocks import additions, bodies, causes, messages
from logtui.parsers.errors.blocks.messages import is_heading, is_stock, is_vague, says_why, shorten
from logtui.parsers.errors.blocks.passage import Passage, Said
from logtui.parsers.errors.blocks.wordings import passes_on
from logtui.parsers.errors.blocks.wrapped_lines import unwrapped
from logtui.parsers.errors.frames import is_frame

# The frames and indented lines under an error are followed this far.
MAX_EXTENT = 120

# The messages of these can have lines that are not indented.
_RAISED = frozenset({kinds.EXCEPTION, "assertion", "collection-error"})
_KEYED = ("help:", "symbol:", "reason:", "required:", "did you")


class ErrorBlock(NamedTuple):
    line: int  # of its reason: the innermost part that has something to say
    last: int
    message: str

    def led_to(self, outer: "ErrorBlock", *between: str) -> "ErrorBlock":
        message = messages.led_to(self.message, *between, outer.message)
        return ErrorBlock(self.line, max(self.last, outer.last), message)


def read_block(tree: Tree, start: FailureLine) -> ErrorBlock:
    """`start` is the block's first line, with the message and kind that this line alone has."""
    passage = Passage(tree, start.line)
    line, last, message = _inwards(tree, start, passage)
    message = additions.with_signal(additions.with_file(messages.undecorated(message), passage))
    return ErrorBlock(line, _last_line(passage, last), shorten(message, MAX_MESSAGE))


def _inwards(tree: Tree, start: FailureLine, passage: Passage) -> ErrorBlock:
    message = messages.without_progress(_uncut(tree, start.line, start.message))
    block = ErrorBlock(start.line, start.line, message)
    outer, scripted, _ = message.partition(" in the TorchScript interpreter.")
    if scripted and (raised := causes.scripted(passage)):
        return _caused(tree, block._replace(message=outer + scripted), [raised])
    if start.chain:
        above, interrupted = causes.above(message, start.chain)
        if above:
            return _caused(tree, block, above, marked=False)
        block = _with_body(block, start.kind, passage)
        handling = [block.message, interrupted.text] if interrupted else [block.message]
        return block._replace(message=messages.fit(handling, "; while handling "))
    if is_vague(message) and (thrown := causes.thrown(passage)):
        return _caused(tree, block, [thrown, *causes.below(Passage(tree, thrown.line))])
    if below := list(causes.below(passage)):
        return _caused(tree, block, below)
    if row := bodies.first_row(passage):
        cells = ": ".join(filter(None, (cell.strip() for cell in row.words.split(row.words[0]))))
        title = block._replace(message=message.strip("|│ "))
        return ErrorBlock(row.line, row.line, cells).led_to(title)
    head = passage.head.words
    if head and message.startswith(head) and is_heading(message):
        block = block._replace(message=head)
    elif not _ends_as(message, head):
        return block  # its parser has put it together from several lines
    if start.kind == kinds.TEST_FAILURE and (said := bodies.reason_for_test(passage)):
        reason = FailureLine(said.line, said.text, "assertion")
        inner = _inwards(tree, reason, Passage(tree, said.line))
        return inner._replace(message=" ".join(inner.message.split())).led_to(block)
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


def _caused(tree: Tree, outer: ErrorBlock, chain: list[Said], marked: bool = True) -> ErrorBlock:
    """The deepest cause leads, unless it is a bare name and one around it has a message."""
    outer = outer._replace(last=max(outer.last, chain[-1].line))
    if not all(map(is_vague, [outer.message, *(said.words for said in chain)])):
        while chain and messages.is_bare(chain[-1].words):
            chain = chain[:-1]
    if not chain:
        return outer
    *between, (line, text, _) = chain
    inner = ErrorBlock(line, line, _uncut(tree, line, text))
    inner = _with_body(inner, "", Passage(tree, line), marked)
    inner = inner._replace(message=inner.message.removesuffix(" {"))
    # The cause around the deepest often names what the deepest only describes.
    return inner.led_to(outer, *(said.words for said in between[-1:]))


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
        return ErrorBlock(inner[0].line, lines[-1].line, reason).led_to(block)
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
