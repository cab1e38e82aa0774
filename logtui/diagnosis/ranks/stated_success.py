"""What launchers and schedulers say of a job that ended well."""

from collections.abc import Iterator

from logtui.diagnosis import progress
from logtui.model import kinds
from logtui.model.failure import MAX_MESSAGE, FailureLine
from logtui.model.slicing import paced
from logtui.model.tree import Tree
from logtui.parsers.errors.signatures.matching import SignatureMatch, read_message
from logtui.parsers.errors.signatures.schedulers import REPORTS
from logtui.parsers.text.patterns import lazy

# More lines than this after a launcher's success are other work, whose end is not known.
MAX_EPILOGUE = 100

_WORLD_SIZE = lazy(r"\] dist_world_size=(\d{1,7})")


def states_success(tree: Tree, candidates: list[FailureLine]) -> bool:
    """Whether a launcher or a scheduler says that the job's last launch ended well."""
    awaited, said, reported = 0, -1, False
    for failure, reading in _stated(candidates):
        kind = reading.signature.kind
        if kind == kinds.OUTPUT_FOLLOWS:
            reported, said = said >= 0, -1
        elif kind == kinds.LAUNCH:
            size = _WORLD_SIZE.search(failure.message)
            awaited, said = int(size[1]) if size else 0, -1
        elif kind == kinds.SUCCEEDED:
            if reading.pid is not None:
                awaited -= 1
            # DeepSpeed speaks of each process, and the others may yet hang.
            said = failure.line if reading.pid is None or not awaited else said
    if said < 0 or len(tree.lines) - said > MAX_EPILOGUE:
        return reported
    after = tree.lines.texts(said + 1, len(tree.lines))
    return not any(progress.shows_progress(text[:MAX_MESSAGE].lower()) for text in after)


def _stated(candidates: list[FailureLine]) -> Iterator[tuple[FailureLine, SignatureMatch]]:
    spotted = (failure for failure in paced(candidates) if failure.kind == kinds.SPOTTED)
    for failure in paced(sorted(spotted, key=lambda failure: failure.line)):
        if reading := read_message(failure.message):
            yield failure, reading


def closing_reports(candidates: list[FailureLine]) -> list[FailureLine]:
    """The lines with which a scheduler begins to say, after the output, that all went well."""
    reports = []
    for failure, reading in _stated(candidates):
        if reading.signature.kind == kinds.SUCCEEDED and reading.signature in REPORTS:
            reports.append(failure)
        elif reading.signature.kind in (kinds.OUTPUT_FOLLOWS, kinds.LAUNCH):
            reports.clear()
    return reports
