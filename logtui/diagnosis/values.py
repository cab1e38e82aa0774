"""Adds the compared values to a message that is the same for every failed comparison.

expect(received).toBe(expected)     assertion `left == right` failed
Expected: 3                           left: 2
Received: 2                          right: 3
"""

from itertools import takewhile

from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.tree import Tree
from logtui.parsers.text.patterns import lazy

# Each costs a read, again after every append to a live log.
MAX_COMPLETED = 500
# googletest's two expressions with their values, or Jest's blank lines and the start of its diff.
VALUE_LINES = 8

_STOCK_PHRASE = lazy(
    r"expect\(\w++\)\.|assertion `left [=!]= right` failed$|assertion failed: `\(left [=!]= right"
    r"|Expected equality of these values:|Value of: |[\w.]*+(?<=Error):$"
)
_VALUE = lazy(r"\s*+(?:(?:Expected|Received|Actual)[\w ]{0,20}+:|left:|right:|[-+] {2,}+\S)")
_FRAME = lazy(r"\s*+(?:at |\[)")


def with_values(tree: Tree, failures: list[FailureLine]) -> list[FailureLine]:
    completed = [
        _completed(tree, failure) if _STOCK_PHRASE.match(failure.message) else failure
        for failure in failures[:MAX_COMPLETED]
    ]
    return completed + failures[MAX_COMPLETED:]


def _completed(tree: Tree, failure: FailureLine) -> FailureLine:
    start = failure.line + 1
    lines = range(start, min(start + VALUE_LINES, len(tree.lines)))
    own = takewhile(lambda line: tree.owner(line) == tree.owner(failure.line), lines)
    under = [tree.lines.text(line)[:MAX_MESSAGE].removeprefix("E ") for line in own]
    if failure.message.endswith(":"):
        values = list(takewhile(lambda text: text.strip() and not _FRAME.match(text), under))
    else:
        values = [text for text in under if _VALUE.match(text)]
    message = " ".join([failure.message, *" ".join(values).split()])
    return failure._replace(message=message[:MAX_MESSAGE])
