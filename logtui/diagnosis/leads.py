"""Where to look in a log that has no verdict and no failure: its last lines that read as errors."""

from typing import NamedTuple

from logtui.diagnosis import evidence
from logtui.diagnosis.claims import PLAIN_ERROR
from logtui.diagnosis.output import MAX_LINES
from logtui.diagnosis.quoted import unquoted
from logtui.diagnosis.recovered import signs
from logtui.model import kinds
from logtui.model.tree import Tree


class Lead(NamedTuple):
    line: int
    text: str
    survived: bool  # the job is seen to go on after it
    times: int  # of the lines that say the same but for their numbers


def last_errors(tree: Tree) -> list[Lead]:
    """The last of each wording, the latest first: of all exceptions, and of the last lines."""
    stop = len(tree.lines)
    start = max(stop - MAX_LINES, 0)
    texts = (
        evidence.unlabelled(text)[: evidence.MAX_READ] for text in tree.lines.texts(start, stop)
    )
    output = unquoted(enumerate(texts, start))
    errors = {line: text.strip() for line, text in output if _is_an_error(text)}
    well = (line for line, text in reversed(output) if line not in errors and signs.goes_well(text))
    went_on = next(well, -1)
    errors |= {f.line: f.message for f in tree.candidates if f.kind == kinds.EXCEPTION or f.proof}
    leads: dict[str, Lead] = {}
    for line, text in sorted(errors.items()):
        words = evidence.unnumbered(text)
        count = leads.pop(words).times if words in leads else 0
        leads[words] = Lead(line, text, line < went_on, count + 1)
    return list(reversed(leads.values()))


def _is_an_error(text: str) -> bool:
    reading = evidence.read(text)
    return reading is not None and reading.points >= PLAIN_ERROR
