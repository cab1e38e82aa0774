"""Where a crash happened, from the backtrace that follows its line."""

from logtui.model.arrays import distinct
from logtui.model.failure import FailureLine
from logtui.model.status import Kind
from logtui.model.tree import Tree
from logtui.parsers.errors.signatures.signature import SIGNAL_WORD
from logtui.parsers.text.patterns import lazy

# Every process may announce its signal before the first of them prints a backtrace.
MAX_LINES_BELOW = 200
_CRASH = lazy(SIGNAL_WORD)
_BACKTRACE = lazy(rf"{SIGNAL_WORD} in (?P<function>.+)")


def with_frame(tree: Tree, failure: FailureLine) -> FailureLine:
    if not _CRASH.search(failure.message):
        return failure
    stop = min(failure.line + MAX_LINES_BELOW, len(tree.lines))
    for group in sorted(distinct(tree.owners.array[failure.line : stop]), key=tree.first):
        if tree.kind(group) is Kind.BLOCK and (found := _BACKTRACE.match(tree.name(group))):
            frame = f"the first frame below the signal handler is {found['function']}"
            return failure._replace(evidence="; ".join(filter(None, [failure.evidence, frame])))
    return failure
