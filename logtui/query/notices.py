"""What a report must say of its own limits: input that was lost or unread, a result in doubt."""

from logtui.model.failure import FailureLine
from logtui.model.jobs import JobStatus
from logtui.model.status import Verdict
from logtui.model.tree import Tree
from logtui.query.comparing.differences import differences_of
from logtui.query.query import Query
from logtui.query.secrets.masking import Secrets


def notices(query: Query) -> list[str]:
    """With those of the earlier runs: what is "new" may only be lost from one of them."""
    earlier = query.baseline.logs if query.baseline else ()
    theirs = (f"in the earlier run: {notice}" for log in earlier for notice in log.notices)
    return [*query.log.notices, *theirs, *differences_of(query.log, query.baseline).notices]


def doubts(query: Query, secrets: Secrets) -> list[str]:
    """For each job whose log cannot tell whether it failed: why not, and the error in question."""
    tree, found = query.tree, []
    for group, why in tree.doubts.items():
        job = query.job_of(group)
        is_unknown = job.status is JobStatus.UNKNOWN if job else query.verdict is Verdict.UNKNOWN
        if is_unknown and tree.in_doubt(group):
            said = [job.name] if job and query.is_run else []
            said.append(secrets.mask(why))
            if error := _last_error(tree, group):
                said += query.where(error.line), secrets.mask(error.message, error.line)
            found.append(": ".join(said))
    return found


def _last_error(tree: Tree, group: int) -> FailureLine | None:
    """The last one that could have failed it."""
    errors = (each for each in reversed(tree.candidates) if each.proof)
    return next((each for each in errors if group in tree.path(tree.owner(each.line))), None)
