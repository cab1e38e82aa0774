"""What the lines after a job's last step say about why its output has stopped."""

from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from logtui.model import kinds
from logtui.model.failure import MAX_MESSAGE
from logtui.model.lines import Lines
from logtui.parsers.errors.signatures.matching import read
from logtui.parsers.errors.signatures.signature import Part, Signature
from logtui.parsers.text.patterns import lazy
from logtui.parsers.text.prefixes import body
from logtui.parsers.text.progress import read_progress

# A launcher's last report and a scheduler's epilogue fit in this many lines of a file.
LAST_LINES = 200
# An announced retry counts only among so many last lines.
VERY_LAST_LINES = 10
# Of a file for each rank, those that were written to last are read.
MAX_SOURCES = 16
# Settings are printed at the start.
FIRST_LINES = 1000
_MAX_CHARACTERS = 20_000

_GAVE_UP = (kinds.LAUNCHER, kinds.JOB_STATE, kinds.WORKER_EXIT, kinds.MPI_ABORT, kinds.OOM_KILL)
_REQUEUED = lazy(r"DUE TO JOB REQUEUE|^TERM_REQUEUE")
_SRUN_WAITS = lazy(r"^srun: [Jj]ob \d++ (?:queued and waiting|step creation \w++ disabled)")
_NODES_TAKEN = lazy(r"DUE TO (?:PREEMPTION|NODE FAILURE)")
_RETRY = lazy(
    r"(?i)\b(?:will (?:be )?(?:restart|retr[yi]|requeue)|re(?:start|try|launch|submitt|queue?)ing"
    r"|(?:retry|restart|again) (?:in|after) \d|sleeping)"
)
# Words that are said of the whole job.
_FINISHED = lazy(
    r"(?i)\b(?:training|job|script|experiment|benchmark)\W{1,3}(?:(?:is|has) )?"
    r"(?:completed?|finished|done|ended)\b(?! (?:for|on|with) )|total training time"
    r"|\b(?:finished|completed|done|end of) training\W*+(?:$|in |at |after )"
    r"|saved (?:the )?final (?:model|checkpoint)|final (?:model|checkpoint) (?:\w++ )?saved"
    r"|wandb: (?:Find logs|Synced)"
)
# Words that often close a job's output, but may be said of one part of it.
_CLOSING = lazy(
    r"(?i)\b(?:training|run|task|fit|all|evaluation|inference)\W{1,3}(?:(?:is|has) )?"
    r"(?:complete|finished|done|ended|stopped)|\bend(?:ed)? (?:time|at)\b"
    r"|(?:^|INFO|[\]:|-])\W{0,9}(?:done|finished|completed?|bye)"
    r"(?:\W*+$| (?:in|at|after|successfully)\b)"
    r"|\btotal (?:\w++ )?(?:run)?time\b|train_runtime"
    r"|stop(?:ping|ped)[ _]early|early stop(?:ping\W*+$|ped)"
    r"|\bfinal[ _](?:\w++ )?(?:model|checkpoint|loss|accuracy|score|results?)\b"
    r"|benchmark results?\b|\* \w++ metrics \*|wandb: Run summary|# Avg bus bandwidth"
    r"|resource_tracker: There appear|(?:Destroy|Abort) COMPLETE|shutdown complete"
)
_MORE_WORK = lazy(
    r"(?i)\b(?:start|sav|load|upload|download|evaluat|validat|test|runn|launch|convert|copy|merg"
    r"|writ|compil|tokeniz|prepar|export)ing\b"
)
_FULL = lazy(r"\b100(?:\.0+)?%|(?<![\w/.])([1-9]\d{1,11}+) ?(?:/|of) ?\1(?![\w/])")
_EPOCH = lazy(r"(?i)\bepoch\b")
_OUT_OF = lazy(r"(?i)(epoch\W{0,4})?(?<![\d/.])(\d{1,12}+) ?(?:/|of) {0,9}+(\d{1,12}+)(?![\w/])")
_TOTAL_STEPS = lazy(
    r"(?i)(?<![a-z_])(?:max|total|num|train)[_ -](?:\w{1,12}[_ ])?(?:steps|iters|iterations)"
    r"[\"' .:=]{1,60}+(\d[\d,]{0,15}+)"
)
_ERROR = lazy(r"Error\b|Exception\b|\bERROR\b|\berror:|(?i:\bfatal\b)|NCCL WARN|out of memory")


class Stop(IntEnum):
    """Where several are stated, the last of these counts."""

    UNEXPLAINED = auto()
    CLOSED = auto()  # the last step of a stated total, or closing words, though more may follow
    FINISHED = auto()  # the job says that it is over, and announces no more work
    GAVE_UP = auto()  # a launcher or scheduler says that the job ended badly
    MAY_RETURN = auto()  # a retry is announced, or the scheduler took the nodes away
    QUEUED = auto()  # again, or for the first time


class LastLines(NamedTuple):
    stop: Stop
    closed: bool  # whatever else they say, they read like an ending
    error: str  # the last line that looks like one


def read_last_lines(lines: Lines, floor: int) -> LastLines:
    """The job has gone on since the lines before `floor`, so what failed there does not count."""
    stops = [Stop.UNEXPLAINED]
    errors: list[int] = []
    for numbers in _ends(lines, floor):
        texts = _since_last_step(lines, numbers)
        recent = {n: text for n, text in zip(numbers, texts, strict=False) if n >= floor}
        stops += _stops_in(lines, list(recent.values()))
        errors += (number for number, text in recent.items() if _ERROR.search(text))
        if _reads_as_ending(lines, texts):
            stops.append(Stop.CLOSED)
    error = body(lines.text(max(errors))).strip()[:MAX_MESSAGE] if errors else ""
    return LastLines(max(stops), Stop.CLOSED in stops or Stop.FINISHED in stops, error)


def _ends(lines: Lines, floor: int) -> Iterator[list[int]]:
    """For each source with lines from `floor` on, its last lines' numbers, the last first."""
    ends: dict[int, list[int]] = {}
    for block in reversed(lines.blocks):
        if block.source not in ends and (block.stop <= floor or len(ends) == MAX_SOURCES):
            break
        if not lines.sources[block.source].superseded:
            own = ends.setdefault(block.source, [])
            own += range(block.first, block.stop)[::-1][: LAST_LINES - len(own)]
            if block.first <= floor and len(own) == LAST_LINES:
                break
    return iter(ends.values())


def _since_last_step(lines: Lines, numbers: list[int]) -> list[str]:
    """The texts, the last first, back to that of the last step with a metric."""
    texts = []
    for number in numbers:
        texts.append(lines.text(number)[:_MAX_CHARACTERS])
        if (progress := read_progress(texts[-1])) and progress.step is not None and progress.values:
            break
    return texts


def _stops_in(lines: Lines, texts: list[str]) -> list[Stop]:
    """What these lines of one source state. The last line comes first."""
    stops: list[Stop] = []
    works_on = False
    for age, text in enumerate(texts):
        stop = Stop.QUEUED if age == 0 and _SRUN_WAITS.search(text) else _stop_in(text)
        works_on |= bool(_MORE_WORK.search(text))
        if Stop.CLOSED in stops and age == len(texts) - 1 and _is_last_step(lines, text):
            stop = max(stop, Stop.FINISHED)  # a bare "Done." after the last step
        stops.append(Stop.CLOSED if stop is Stop.FINISHED and works_on else stop)
        # A retry that was announced before the job gave up has been tried already.
        if age < VERY_LAST_LINES and Stop.GAVE_UP not in stops and _RETRY.search(text):
            stops.append(Stop.MAY_RETURN)
    return stops


def _reads_as_ending(lines: Lines, texts: list[str]) -> bool:
    """Also before the floor, which final metrics or "saved step 100" move past the ending."""
    if not texts:
        return False
    if _FULL.search(texts[0]) and not (_EPOCH.search(texts[0]) or _MORE_WORK.search(texts[0])):
        return True
    for text in texts[:VERY_LAST_LINES]:
        if _stop_in(text) in (Stop.CLOSED, Stop.FINISHED):
            return True
        if (progress := read_progress(text)) and progress.step is not None:
            break
    return _is_last_step(lines, texts[-1])


def _stop_in(text: str) -> Stop:
    payload = body(text)
    if _REQUEUED.search(payload):
        return Stop.QUEUED
    if _NODES_TAKEN.search(payload):
        return Stop.MAY_RETURN
    match = read(payload)
    if match and _gives_up(match.signature):
        return Stop.GAVE_UP
    if _EPOCH.search(payload):  # "Epoch 3: training done" closes only that epoch
        return Stop.UNEXPLAINED
    if _FINISHED.search(payload):
        return Stop.FINISHED
    return Stop.CLOSED if _CLOSING.search(payload) else Stop.UNEXPLAINED


def _gives_up(signature: Signature) -> bool:
    """Not torchrun's first word of a failed worker, after which it may restart them all."""
    is_last_word = signature.fatal and signature.kind in (kinds.TEARDOWN, kinds.PASSED_ON)
    return is_last_word or signature.kind in _GAVE_UP or signature.part is Part.STOP


def _is_last_step(lines: Lines, text: str) -> bool:
    """Steps may count from 0. The end of an epoch is not the end, unless it is the last epoch."""
    progress = read_progress(text)
    if progress is None or (step := progress.step) is None:
        return False
    counters = [(bool(epoch), int(at), int(of)) for epoch, at, of in _OUT_OF.findall(text)]
    if any(is_epoch and at < of - 1 for is_epoch, at, of in counters):
        return False
    totals = [of for is_epoch, at, of in counters if at == step and not is_epoch]
    if not totals:
        settings = map(_TOTAL_STEPS.search, lines.texts(0, FIRST_LINES))
        totals = [int(found[1].replace(",", "")) for found in settings if found]
    return any(total - 1 <= step <= total for total in totals)
