"""The error blocks of one output, each with what the signs need to know of it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from logtui.diagnosis.scoring.output import Landmarks, Output
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.slicing import paced
from logtui.parsers.errors.blocks.block import LED_TO, ErrorBlock, read_block
from logtui.parsers.errors.blocks.printed import Printed, without_prefixes
from logtui.parsers.errors.blocks.vagueness import is_vague, says_why
from logtui.parsers.errors.blocks.wordings import (
    MAX_READ,
    NEUTRAL,
    TALLY,
    Force,
    Wording,
    doubts_about,
    passes_on,
    wording_of,
)
from logtui.parsers.text.likeness import message_shape
from logtui.parsers.text.patterns import lazy

# Of a flood of errors of one force, the first and the last are read. The rest cannot come first.
FIRST_OF_A_FORCE, LAST_OF_A_FORCE = 30, 40
# Many tools say why in words of their own, just before they give up or exit.
LAST_WORDS = 4

# `gen: the table is empty`, or a sentence that denies something.
_COMPLAINT = lazy(
    r"^\s*+[\w./-]{2,80}: \S++ \S++ \S|(?i:\b(?:not?|never|only|needs?|already)\b)|:$"
)


@dataclass(eq=False)
class Candidate:
    output: Output
    block: ErrorBlock
    text: str  # of its first line
    wording: Wording
    reported: FailureLine | None  # what a parser made of that line
    copies: Landmarks  # the lines of the output that say the same
    siblings: list["Candidate"] = field(default_factory=list, repr=False)  # all, in order
    index: int = 0  # among them
    outer: "Candidate | None" = None  # the block that it lies in
    is_foremost: bool = False  # of the failures that parsers found in its output
    failed_steps: Sequence[int] = ()  # of its job

    @cached_property
    def doubts(self) -> list[Wording]:
        return doubts_about(self.text)

    @cached_property
    def force(self) -> Force:
        """That of its wording, unless something speaks against it."""
        return min(self.wording.force, Force.WEAK) if self.doubts else self.wording.force

    @cached_property
    def is_vague(self) -> bool:
        return is_vague(self.block.message.partition(LED_TO)[0])

    @cached_property
    def passes_on(self) -> bool:
        """Whether a tool gives up here, and no line of the block says why."""
        adds = self.has_inner_reason or says_why(self.block.message[len(self.text.strip()) :])
        return not adds and (self.wording is TALLY or passes_on(self.block.message))

    @cached_property
    def is_telling(self) -> bool:
        return self.force >= Force.LIKELY and not self.is_vague and not self.passes_on

    @cached_property
    def outermost(self) -> "Candidate":
        return self.outer.outermost if self.outer else self

    @property
    def has_inner_reason(self) -> bool:
        return self.block.line != self.block.head


def candidates_in(output: Output, reported: Sequence[FailureLine] = ()) -> list[Candidate]:
    """In order. `reported` are the failures that parsers have found in the same output."""
    by_shape: defaultdict[str, list[int]] = defaultdict(list)
    heads = _heads(output)
    for each in heads:
        by_shape[message_shape(each.text[:MAX_READ])].append(each.line)
    texts = {each.line: each.text for each in _without_floods(heads, by_shape)}
    reports = {report.line: report for report in reversed(reported)}
    for line in reports:
        texts[line] = without_prefixes(output.tree.lines.text(line)[: 2 * MAX_READ])

    found: list[Candidate] = []
    around: list[Candidate] = []
    for line, whole in paced(sorted(texts.items())):
        text, failure = whole[:MAX_READ], reports.get(line)
        wording = wording_of(text)
        start = failure or FailureLine(line, whole.strip()[:MAX_MESSAGE], wording.kind)
        copies = Landmarks(by_shape.get(message_shape(text)) or [line])
        block = read_block(output.tree, start)
        candidate = Candidate(output, block, text, wording, failure, copies, found, len(found))
        while around and around[-1].block.last < line:
            around.pop()
        candidate.outer = around[-1] if around else None
        candidate.is_foremost = bool(reported) and failure is reported[0]
        around.append(candidate)
        found.append(candidate)
    return found


def _heads(output: Output) -> list[Printed]:
    """The lines that may begin a block: those with words of failure, and a command's last words."""
    messages = output.messages.lines
    last: set[int] = set()
    nearly_last: set[int] = set()
    for end in (*output.giving_up.lines[:2], *output.giving_up.lines[-1:], output.stop):
        before = messages[: output.messages.before(end)]
        last.update(before[-1:])
        nearly_last.update(before[-LAST_WORDS:])

    def is_head(each: Printed) -> bool:
        if each.wording is not NEUTRAL or each.text.startswith("##[warning]"):
            return True
        return each.line in last or (
            each.line in nearly_last and _COMPLAINT.search(each.text) is not None
        )

    return list(filter(is_head, output.printed))


def _without_floods(heads: list[Printed], by_shape: dict[str, list[int]]) -> list[Printed]:
    outer_copies = {line for lines in by_shape.values() for line in (lines[0], lines[-1])}
    by_force: defaultdict[Force, list[Printed]] = defaultdict(list)
    for each in heads:
        if each.line in outer_copies:
            by_force[each.wording.force].append(each)
    return [
        each
        for found in by_force.values()
        for each in found[:FIRST_OF_A_FORCE] + found[FIRST_OF_A_FORCE:][-LAST_OF_A_FORCE:]
    ]
