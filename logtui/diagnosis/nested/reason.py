"""Takes each final failure inwards, from the line that a parser or a guess chose to its reason.

The message then reads from the reason outwards: `Connection refused → Failed to load the context`.
"""

import re

from logtui.diagnosis.hints import with_hint
from logtui.diagnosis.nested import bodies
from logtui.diagnosis.nested.causes import causes_above, causes_below, scripted_below, thrown_below
from logtui.diagnosis.nested.earlier import errors_before, points_of
from logtui.diagnosis.nested.files import with_file
from logtui.diagnosis.nested.passage import Passage, Said
from logtui.diagnosis.nested.rewrapped import unwrapped
from logtui.diagnosis.nested.shortening import GAP, fit, shorten, undecorated, without_progress
from logtui.diagnosis.nested.signals import with_signal
from logtui.diagnosis.places import Places
from logtui.diagnosis.vagueness import (
    asserts_truth,
    gave_up,
    is_bare,
    is_heading,
    is_stock,
    is_vague,
    reports_another,
    says_why,
)
from logtui.model import kinds, weights
from logtui.model.failure import MAX_MESSAGE, FailureLine, Role
from logtui.model.tree import Tree
from logtui.parsers.text.patterns import lazy

# This runs again after every append to a live log. Failures beyond either limit stay as they are.
MAX_EXPLAINED, MAX_LINES_READ = 500, 30_000
# The general evidence that a line of a long body needs to be taken for its reason.
TELLING_POINTS = 4.5
# An assertion's source is this near to it, beyond carets and the rest of a long call.
MAX_SOURCE_DISTANCE = 12

LED_TO = " → "
_RUN_ON_KINDS = frozenset({kinds.EXCEPTION, "assertion", "collection-error"})
_ASSERTING = lazy(r"(?:>?\s*+|.{1,200}?: )((?:assert\b|(?:self\.|torch\._)assert).*)")
_FUNCTION = lazy(r'\s*+File "[^"]++", line \d++, in ([\w<>]++)')
_KEYED = ("help:", "symbol:", "reason:", "required:", "did you")


def with_reasons(tree: Tree, places: Places, failures: list[FailureLine]) -> list[FailureLine]:
    explained: list[FailureLine] = []
    read = 0
    for failure in failures[:MAX_EXPLAINED]:
        if read > MAX_LINES_READ:
            break
        passage = Passage(tree, failure.line)
        failure = _explained(tree, failure, passage)
        if failure.line != passage.head.line and failure.evidence:
            why = failure.evidence.replace("A guess: this line ", "A guess: what it led to ")
            failure = failure._replace(evidence=why)
        if not explained:
            failure = _with_earlier_output(tree, places, failure)
        message = with_file(undecorated(failure.message), passage)
        message = shorten(with_signal(message), MAX_MESSAGE)
        explained.append(with_hint(failure._replace(message=message)))
        read += passage.read
    return _without_repeats(places, explained + failures[len(explained) :], len(explained))


def _explained(tree: Tree, failure: FailureLine, passage: Passage) -> FailureLine:
    if failure.table or failure.weight >= weights.CONFIGURED:
        return failure
    failure = failure._replace(
        message=without_progress(_uncut(tree, failure.line, failure.message))
    )
    if failure.role is Role.WRAPPER and failure.kind == kinds.EXIT_CODE:
        return failure
    outer, scripted, _ = failure.message.partition(" in the TorchScript interpreter.")
    if scripted and (raised := scripted_below(passage)):
        return _caused(tree, failure._replace(message=outer + scripted), [raised])
    if failure.chain:
        return _in_chain(tree, failure, passage)
    if is_vague(failure.message) and (thrown := thrown_below(passage)):
        return _caused(tree, failure, [thrown, *causes_below(Passage(tree, thrown.line))])
    if causes := list(causes_below(passage)):
        return _caused(tree, failure, causes)
    head = passage.head.words
    if head and failure.message.startswith(head) and is_heading(failure.message):
        return _with_body(failure._replace(message=head), passage)
    # Otherwise its parser has put it together.
    return _with_body(failure, passage) if _quotes(failure.message, passage.head) else failure


def _uncut(tree: Tree, line: int, message: str) -> str:
    """Parsers keep the start of a long line. What matters may be at its end."""
    if len(message) < MAX_MESSAGE - 1:
        return message
    text = tree.lines.text(line)
    start = text.find(message)
    return message if start < 0 else text[start:].rstrip()


def _quotes(message: str, head: Said) -> bool:
    """Whether the message ends as its line does."""
    words = " ".join(message[-MAX_MESSAGE:].split())
    return bool(head.words) and (head.words.endswith(words) or words.endswith(head.words))


def _in_chain(tree: Tree, failure: FailureLine, passage: Passage) -> FailureLine:
    causes, interrupted = causes_above(failure)
    if causes:
        return _caused(tree, failure, causes)
    failure = _with_body(failure, passage)
    if interrupted is None:
        return failure
    return failure._replace(message=fit([failure.message, interrupted.text], "; while handling "))


def _caused(tree: Tree, failure: FailureLine, causes: list[Said]) -> FailureLine:
    """The deepest cause leads. The one around it often names what the deepest only describes."""
    deepest = causes[-1]
    inner = FailureLine(deepest.line, _uncut(tree, deepest.line, deepest.text), "")
    inner = _with_body(inner, Passage(tree, deepest.line), marked=not failure.chain)
    parts = [inner.message.removesuffix(" {")]
    for outer in [*(said.words for said in causes[-2:-1]), failure.message]:
        if parts[-1] not in outer:
            parts.append(outer.removeprefix("Caused by: ").rstrip(":{ "))
    return failure._replace(line=inner.line, message=fit(parts, LED_TO))


def _with_body(failure: FailureLine, passage: Passage, marked: bool = False) -> FailureLine:
    """`marked`: its line begins with the mark of a cause, and what is indented under it is its."""
    message = failure.message
    if asserts_truth(message) and (source := _source(passage) or _nearest(passage, _ASSERTING)):
        return failure._replace(message=f"{message.rstrip(': ')}: {source}")
    if is_bare(message):
        function = _nearest(passage, _FUNCTION)
        return failure._replace(message=f"{message} in {function}") if function else failure
    if failure.kind == kinds.ANNOTATION and (lines := bodies.unstamped(passage)):
        return _joined(failure, lines)
    heads_lines = is_heading(message) or (passage.is_marked and is_vague(message))
    if not heads_lines and (rest := unwrapped(passage)):
        return failure._replace(message=message + rest)
    found = [] if marked or message.endswith(":") else bodies.details(passage, is_stock(message))
    if lines := list(found):
        whole = _continued(message, lines, apart=not is_stock(message))
        return failure._replace(message=shorten(whole, MAX_MESSAGE, False))
    if marked or is_vague(message) or reports_another(message) or not says_why(message):
        lines = _body(failure, passage)
    return _joined(failure, lines, marked) if lines else failure


def _body(failure: FailureLine, passage: Passage) -> list[Said]:
    """What is surely the error's own; then, until it has said why, what follows that."""
    message, vague = failure.message, is_vague(failure.message) or reports_another(failure.message)
    raised = failure.kind in _RUN_ON_KINDS
    lines = bodies.body_of(passage, message, vague and (raised or passage.is_marked))
    told = any(says_why(said.words) for said in lines)
    if (vague or (raised and lines)) and not told:
        lines += bodies.reason_below(passage, lines[-1].line if lines else failure.line)
    return lines


def _nearest(passage: Passage, pattern: re.Pattern[str]) -> str:
    found = map(pattern.match, passage.above(MAX_SOURCE_DISTANCE))
    return next((match[1].strip() for match in found if match), "")


def _source(passage: Passage) -> str:
    """The lines that Python quotes for the last frame."""
    quoted: list[str] = []
    for text in passage.above(MAX_SOURCE_DISTANCE):
        if _FUNCTION.match(text):
            whole = not quoted or quoted[-1].count(")") <= quoted[-1].count("(")
            return " ".join(reversed(quoted)) * whole
        if not text.strip():
            break
        quoted += [text.strip()] * bool(text.strip(" ^~"))
    return ""


def _continued(message: str, lines: list[Said], apart: bool = False) -> str:
    message = message.removesuffix(";")
    flows = not message[-1:].isalnum() or is_stock(message) or lines[0].words[0].islower()
    flows = message.endswith((".", "!", ":")) if apart else flows
    joint = " " if flows and not lines[0].words.startswith(_KEYED) else "; "
    return message + joint + " ".join(said.words for said in lines)


def _joined(failure: FailureLine, lines: list[Said], marked: bool = False) -> FailureLine:
    """All of a short body; of a long one, the part that tells why."""
    message, whole = failure.message, _continued(failure.message, lines)
    concluded = bodies.conclusion(lines)
    telling = [] if len(whole) <= MAX_MESSAGE else concluded or _from_the_reason(lines)
    if not telling or (not concluded and _is_near_the_start(message, lines, telling[0])):
        return failure._replace(message=shorten(whole, MAX_MESSAGE, tail=False))
    reason = " ".join(said.words for said in telling)
    if says_why(message) and not is_vague(message) and not concluded:
        return failure._replace(message=fit([message, reason], GAP))
    parts = [reason] if marked else [reason, message.removesuffix(":")]
    return failure._replace(line=telling[0].line, message=fit(parts, LED_TO))


def _is_near_the_start(message: str, lines: list[Said], said: Said) -> bool:
    """Whether a message that is read from its start has room for this line."""
    upto = lines[: lines.index(said) + 1]
    return len(upto) == 1 or len(_continued(message, upto)) <= MAX_MESSAGE * 3 // 4


def _from_the_reason(lines: list[Said]) -> list[Said]:
    """The line with the most evidence of an error, and those indented under it."""
    points = [points_of(said.words) for said in lines]
    if max(points) < TELLING_POINTS:
        return []
    index = points.index(max(points))
    first, *rest = lines[index:]
    # A sentence that was wrapped goes on, and may end in a list.
    if rest and rest[0].line == first.line + 1 and rest[0].words[0].islower():
        return [first, *bodies.with_indented(rest)]
    return bodies.with_indented(lines[index:])


def _with_earlier_output(tree: Tree, places: Places, failure: FailureLine) -> FailureLine:
    for found in errors_before(tree, places, failure):
        found = _explained(tree, found, Passage(tree, found.line))
        adds = " " in found.message and found.message not in failure.message
        # A child's own retries say what they were for.
        retried = gave_up(found.message) and not gave_up(failure.message)
        if adds and not is_vague(found.message) and (retried or not reports_another(found.message)):
            why = "A guess: this is the likeliest error in the output of what failed."
            message = fit([found.message, failure.message], LED_TO)
            return failure._replace(line=found.line, message=message, evidence=why)
    return failure


def _without_repeats(places: Places, failures: list[FailureLine], moved: int) -> list[FailureLine]:
    """The line that one of the first has moved to may be listed further down as another."""
    seen: set[tuple[int, int | None]] = set()
    kept = []
    for index, failure in enumerate(failures):
        key = failure.line, places[failure.group].test
        if key not in seen or failure.table or failure.role is Role.WRAPPER:
            kept.append(failure)
        if index < moved:
            seen.add(key)
    return kept
