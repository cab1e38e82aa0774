"""Settles which clues are causes, and folds those that say the same into one finding."""

from logtui.diagnosis.ranks.events import Clue
from logtui.model import kinds, weights
from logtui.model.failure import Origin
from logtui.model.speakers import NO_RANK, NOBODY
from logtui.parsers.errors.signatures.signature import Part
from logtui.parsers.text.patterns import lazy

# Messages that agree this far are copies: those of ranks that share a pipe run into each other.
ALIKE = 80

_VARYING = lazy(r"0x[0-9a-f]++|\d++")
WAITS = frozenset({kinds.TIMEOUT, kinds.STORE_TIMEOUT, kinds.STUCK})
# A device's own fault explains a time-out, even where it is reported after it.
_DEVICE_FAULTS = frozenset({"hardware", "device-error", "device-assert", kinds.NETWORK_ERROR})
# Workers can exit on these before their launcher reports them.
_SIGNALLED = frozenset({"interrupted", "stopped"})
STOPPING = "the job was already being stopped"


class Finding:
    """Clues that say the same. `head` says it best, and of those first."""

    def __init__(self, clues: list[Clue]) -> None:
        self.clues = clues
        self.head = min(clues, key=lambda c: (c.launcher, -c.weight, -len(c.failure.chain), c.line))
        self.kind, self.part = self.head.kind, self.head.part
        self.ranks = sorted({rank for clue in clues for rank in clue.ranks})

    def copies(self) -> tuple[int, ...]:
        """One line for each other process that says it."""
        seen = {_voice(self.head)}
        lines = []
        for clue in self.clues:
            if clue.launcher == self.head.launcher and _voice(clue) not in seen:
                seen.add(_voice(clue))
                lines.append(clue.line)
        return tuple(lines)


def _voice(clue: Clue) -> object:
    if clue.launcher:
        return clue.named or clue.pid or clue.kind
    if clue.rank != NO_RANK:
        return (clue.rank,)
    return clue.speaker if clue.speaker != NOBODY else -1 - clue.line


def settle(clues: list[Clue]) -> None:
    """Leave each clue a cause, a symptom, a wrapper or a note."""
    _excuse_clean_up(clues)
    _suspect_sigterm(clues)
    _settle_stops(clues)
    _excuse_aborts(clues)
    if any(clue.kind == kinds.OOM_KILL for clue in clues):
        for clue in clues:
            if clue.kind == kinds.KILLED and clue.part is Part.EITHER:
                clue.kind, clue.part = kinds.OOM_KILL, Part.CAUSE
    sure = any(clue.part is Part.CAUSE for clue in clues)
    doubtful = [clue for clue in clues if clue.part is Part.EITHER]
    best = max(doubtful, key=lambda clue: clue.weight, default=None)
    loudest = max((clue.weight for clue in clues if clue.part is Part.SYMPTOM), default=0)
    for clue in doubtful:
        if not sure and best and clue.kind == best.kind and best.weight > loudest:
            clue.part = Part.CAUSE
        else:
            clue.demote(Part.SYMPTOM)


def _excuse_clean_up(clues: list[Clue]) -> None:
    """A launcher's SIGKILL for the workers that outlived its SIGTERM explains nothing."""
    forced = {clue.pid for clue in clues if clue.stated == kinds.FORCED}
    # Intel MPI has a box for every rank, and has killed those that outlived the first.
    boxes = [clue for clue in clues if clue.launcher and clue.failure.message.startswith("=")]
    survivors = {clue for clue in boxes if clue.signal == 9}
    survivors = survivors if any(clue.named and clue.signal != 9 for clue in boxes) else set()
    tearing_down = False
    for clue in clues:
        tearing_down |= clue.stated == kinds.TEARDOWN and "srun" in clue.failure.message
        cleaned_up = clue.pid in forced or clue in survivors or (tearing_down and clue.tasks)
        if clue.kind == kinds.KILLED and cleaned_up:
            clue.kind, clue.signal = kinds.TERMINATED, 15
            clue.demote(Part.WRAPPER)


def _suspect_sigterm(clues: list[Clue]) -> None:
    """Where torchrun finds a worker ended by SIGTERM, it was not torchrun that sent it."""
    if any(clue.part is Part.STOP or clue.kind in WAITS or clue.tasks for clue in clues):
        return
    sent = {clue.pid for clue in clues if clue.stated in (kinds.TEARDOWN, kinds.FORCED)}
    noticed = any(clue.stated == kinds.FIRST_EXIT for clue in clues)
    for clue in clues:
        if (
            noticed
            and clue.kind == kinds.TERMINATED
            and clue.pid is not None
            and clue.pid not in sent
        ):
            clue.part, clue.weight = Part.EITHER, weights.OUTSIDE_SIGNAL
            clue.sentence = "the signal came from outside the launcher"


def _excuse_aborts(clues: list[Clue]) -> None:
    """A watchdog takes its process down, which can crash, throw or be killed on the way."""
    waited: set[int] = set()
    for clue in clues:
        if clue.kind in WAITS and clue.fatal:
            waited.update((clue.rank, NO_RANK))
        elif waited and clue.part in (Part.CAUSE, Part.EITHER) and not clue.outside:
            its_own = waited.issuperset(clue.ranks) if clue.ranks else _is_unexplained_abort(clue)
            if its_own and clue.kind not in _DEVICE_FAULTS | {kinds.COLLECTIVE_MISMATCH}:
                clue.demote(Part.SYMPTOM, "the watchdog was already ending this process")


def _is_unexplained_abort(clue: Clue) -> bool:
    return not clue.known and "what():" in clue.failure.message


def _settle_stops(clues: list[Clue]) -> None:
    """A stop from outside is the cause of all that follows it, unless the job had gone wrong."""
    stops = [clue for clue in clues if clue.part is Part.STOP]
    if not stops:
        return
    first = stops[0].line
    gone_wrong = any(
        clue.part in (Part.CAUSE, Part.EITHER) or clue.kind in WAITS
        for clue in clues
        if clue.line < first
    )
    gone_wrong |= any(clue.kind in (kinds.OOM_KILL, kinds.NODE_FAILURE) for clue in clues)
    # Slurm cancels the rest of a step when one task exits, or leaves it to hang until its limit.
    exited = any(c.kind in kinds.EXITS and c.fatal and c.line < first for c in clues)
    if exited and not gone_wrong and stops[0].kind not in _SIGNALLED:
        for clue in stops:
            clue.part, clue.weight = Part.WRAPPER, weights.TEARDOWN
        return
    best = max(stops, key=lambda clue: clue.weight).kind
    for clue in clues:
        if clue.part is Part.STOP:
            if gone_wrong or clue.kind != best:
                clue.demote(Part.SYMPTOM, "the job had already gone wrong" if gone_wrong else "")
                clue.weight = weights.LATE_STOP
            else:
                clue.part = Part.CAUSE
        elif clue.line > first and clue.part in (Part.CAUSE, Part.EITHER) and not gone_wrong:
            clue.demote(Part.SYMPTOM, STOPPING)


def fold(clues: list[Clue]) -> list[Finding]:
    alike: dict[tuple[Part, str, str], list[Clue]] = {}
    # A traceback that was cut off ends in the exception that another's begins with.
    outer = {_words(inner.message): c.failure.message for c in clues for inner in c.failure.chain}
    for clue in clues:
        if clue.part is not Part.NOTE:
            words = "" if clue.known else _words(clue.failure.message)
            words = _words(outer[words]) if words in outer and clue.ranks else words
            alike.setdefault((clue.part, clue.kind, words), []).append(clue)
    return [Finding(same) for same in alike.values()]


def _words(message: str) -> str:
    return _VARYING.sub("#", message)[:ALIKE]


def leader(findings: list[Finding]) -> Finding:
    """The earliest cause; failing that, the most telling symptom or wrapper."""
    causes = [finding for finding in findings if finding.part is Part.CAUSE]
    if causes:
        causes.sort(key=lambda finding: finding.clues[0].line)
        return next(filter(_is_sure, causes), None) or max(
            causes, key=lambda finding: (finding.head.weight, finding.head.line)
        )
    return max(findings, key=lambda f: (f.part is Part.SYMPTOM, f.head.weight, -f.head.line))


def _is_sure(finding: Finding) -> bool:
    """An exception that was caught and logged gives way to a later error that was not."""
    return (
        finding.kind != kinds.EXCEPTION
        or any(clue.fatal for clue in finding.clues)
        or finding.head.failure.origin is Origin.INTERPRETER
    )
