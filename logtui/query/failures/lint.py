"""The errors of linters and compilers, which come by the dozen: their rules and their files."""

from collections import Counter

from logtui.model import kinds
from logtui.model.failure import FailureLine
from logtui.parsers.text.patterns import lazy
from logtui.query.query import Query
from logtui.query.rows.source_places import places_in

_KINDS = (kinds.COMPILE_ERROR, kinds.DIAGNOSTIC, kinds.ANNOTATION, kinds.WARNING, "error")
_RULE = lazy(
    r"(?:^|: |error[ \[]|warning )([A-Z]{1,6}+\d{3,5}+)[\]: ]"  # F401, TS2322, error[E0425]
    r"|(?<= )\[(?:-Werror[=,])?+([\w=+/.-]{3,60}+)\]$"  # mypy, GCC, Clang and Checkstyle
    r"|(?<= )\(([a-z][\w-]{2,40}+)\)$"  # golangci-lint and pylint
    r"|(?<=  )(@?+[a-z][\w/-]{2,80}+)$"  # ESLint
)
_FILE_FIRST = lazy(r"([^\s:]++\.\w{1,9}+): ")  # where the file was named above the line


def rule_of(failure: FailureLine) -> str:
    found = _RULE.search(failure.message) if failure.kind in _KINDS else None
    return found[found.lastindex or 0] if found else ""


def file_of(query: Query, failure: FailureLine) -> str:
    """Rust and Ruff name it on the next line."""
    if failure.kind not in _KINDS or query.test_of(failure) is not None:
        return ""
    below = "".join(query.log.lines.texts(failure.line + 1, failure.line + 2))
    places = [*places_in(failure.message), *(places_in(below) if "--> " in below else ())]
    named = _FILE_FIRST.match(failure.message)
    return places[0].path if places else named[1] if named else ""


def counts(query: Query) -> dict[str, list[tuple[str, int]]]:
    """By rule and by file, the commonest first. Nothing unless there are several errors."""
    found = [(rule_of(each), file) for each in query.failures if (file := file_of(query, each))]
    rules, files = Counter(rule for rule, _ in found if rule), Counter(file for _, file in found)
    return {"By rule": rules.most_common(), "By file": files.most_common()} if found[1:] else {}
