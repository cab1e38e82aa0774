"""The error blocks of one output, each with what the signs need to know of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile

from logtui.diagnosis.scoring.output import Landmarks, Output
from logtui.model import kinds
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.slicing import paced
from logtui.parsers.errors.blocks import wordings
from logtui.parsers.errors.blocks.block import read_block
from logtui.parsers.errors.blocks.messages import LED_TO, is_vague, says_why
from logtui.parsers.errors.blocks.printed import Printed, without_prefixes
from logtui.parsers.errors.blocks.wordings import MAX_READ, NEUTRAL, TALLY, Force
from logtui.parsers.text.likeness import message_shape
from logtui.parsers.text.patterns import lazy

# Of a flood of errors of one force, the first and the last are read. The rest cannot come first.
FIRST_OF_A_FORCE, LAST_OF_A_FORCE = 30, 40
# Many tools say why in words of their own, just before they give up or exit.
LAST_WORDS = 4
# Errors with no more lines than this between them are one run.
RUN_LINES = 30

# `gen: the table is empty`, or a sentence that denies something.
_COMPLAINT = lazy(
    r"^\s*+[\w./-]{2,80}: \S++ \S++ \S|(?i:\b(?:not?|never|only|needs?|already)\b)|:$"
)


class Candidate:
    """`reported` is what a parser made of its first line, and `text` is that line."""

    copies: Landmarks  # the lines of the output that say the same
    is_foremost = False  # of the failures that parsers found in its output
    failed_steps: Sequence[int] = ()  # of its job
    # Once it has been scored:
    earned: dict[str, float]  # its points, by feature
    chance: float

    def __init__(
        self,
        output: Output,
        head: int,
        text: str,
        reported: FailureLine | None,
        siblings: list["Candidate"],
    ) -> None:
        self.output, self.text, self.reported = output, text[:MAX_READ], reported
        self.wording, self.doubts = wordings.wording_of(self.text), wordings.doubts_about(self.text)
        self.force = min(self.wording.force, Force.WEAK) if self.doubts else self.wording.force
        start = reported or FailureLine(head, text.strip()[:MAX_MESSAGE], self.wording.kind)
        self.head, (self.line, self.last, self.message) = head, read_block(output.tree, start)
        self.siblings, self.index = siblings, len(siblings)  # it is about to join them
        # The block that it lies in.
        self.outer: Candidate | None = next((c for c in reversed(siblings) if c.last >= head), None)
        self.outermost: Candidate = self.outer.outermost if self.outer else self

    @property
    def kind(self) -> str:
        if self.reported:
            return self.reported.kind
        if self.wording is NEUTRAL and not says_why(self.message):
            return kinds.UNSTATED
        return "error" if self.wording.kind == kinds.GAVE_UP else self.wording.kind

    @property
    def has_inner_reason(self) -> bool:
        return self.line != self.head

    @cached_property
    def is_vague(self) -> bool:
        return is_vague(self.message.partition(LED_TO)[0])

    @cached_property
    def passes_on(self) -> bool:
        """Whether a tool gives up here, and no line of the block says why."""
        adds = self.has_inner_reason or says_why(self.message[len(self.text.strip()) :])
        return not adds and (self.wording is TALLY or wordings.passes_on(self.message))

    @cached_property
    def is_telling(self) -> bool:
        return self.force >= Force.LIKELY and not self.is_vague and not self.passes_on

    def earlier(self, within: float = RUN_LINES) -> Iterator["Candidate"]:
        """Those of other blocks that end so many lines before it, or fewer."""
        others = reversed(self.siblings[: self.index])
        near = takewhile(lambda other: self.head - other.outermost.last <= within, others)
        return (other for other in near if other.outermost is not self.outermost)

    def later(self, within: float = RUN_LINES) -> Iterator["Candidate"]:
        near = self.following(until=self.outermost.last + within)
        return (other for other in near if other.outermost is not self.outermost)

    def following(self, until: float) -> Iterator["Candidate"]:
        return takewhile(lambda other: other.head <= until, self.siblings[self.index + 1 :])

    def lines_until(self, landmarks: Landmarks | None = None) -> int:
        """How many follow its block before the next landmark or the end. Frames do not count."""
        stop = landmarks.next(self.head, self.output.stop) if landmarks else self.output.stop
        return self.output.messages.between(self.outermost.last, stop)


def candidates_in(output: Output, reported: Sequence[FailureLine] = ()) -> list[Candidate]:
    """In order. `reported` are the failures that parsers have found in the same output."""
    heads = _heads(output)
    by_shape: defaultdict[str, Landmarks] = defaultdict(Landmarks)
    for each in heads:
        by_shape[message_shape(each.text[:MAX_READ])].append(each.line)
    outer_copies = {line for lines in by_shape.values() for line in (lines[0], lines[-1])}
    texts: dict[int, str] = {}
    for force in Force:
        flood = [p[:2] for p in heads if p.wording.force is force and p.line in outer_copies]
        texts.update(flood[:FIRST_OF_A_FORCE] + flood[-LAST_OF_A_FORCE:])
    reports = {report.line: report for report in reversed(reported)}
    for line in reports:
        texts[line] = without_prefixes(output.tree.lines.text(line)[: 2 * MAX_READ])

    found: list[Candidate] = []
    for line, text in paced(sorted(texts.items())):
        candidate = Candidate(output, line, text, reports.get(line), found)
        candidate.copies = by_shape.get(message_shape(candidate.text)) or Landmarks([line])
        candidate.is_foremost = bool(reported) and candidate.reported is reported[0]
        found.append(candidate)
    return found


def _heads(output: Output) -> list[Printed]:
    """The lines that may begin a block: those with words of failure, and a command's last words."""
    ends = (*output.giving_up[:2], *output.giving_up[-1:], output.stop)
    last_words = [output.messages[: output.messages.before(end)][-LAST_WORDS:] for end in ends]
    last = {lines[-1] for lines in last_words if lines}
    nearly_last = {line for lines in last_words for line in lines}

    def is_head(each: Printed) -> bool:
        if each.wording is not NEUTRAL or each.line in last or each.text.startswith("##[warning]"):
            return True
        return each.line in nearly_last and bool(_COMPLAINT.search(each.text))

    return list(filter(is_head, output.printed))
