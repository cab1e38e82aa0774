"""pytest's test ids, whose parameters may hold spaces, brackets, `::` and ` - `."""

from logtui.parsers.patterns import lazy

_PARAMETERS_END = lazy(r"\](?= |$)")


def file_of(name: str) -> str:
    return name.partition("::")[0]


def title_of(name: str) -> str:
    """What heads a test's part of the report: `a.py::C::t[x::y]` gives `C.t[x::y]`."""
    path, bracket, parameters = (name.partition("::")[2] or name).partition("[")
    return path.replace("::()", "").replace("::", ".") + bracket + parameters


def name_from(file: str, title: str) -> str:
    """The inverse of `title_of`."""
    path, bracket, parameters = title.partition("[")
    return f"{file}::{path.replace('.', '::')}{bracket}{parameters}"


def split_id(text: str, follower: str = "") -> tuple[str, str]:
    """The id or title that a text starts with, and the rest. `follower` may come after it."""
    word, _, rest = text.partition(" ")
    if "[" not in word:
        return word, rest
    ends = [match.end() for match in _PARAMETERS_END.finditer(text)]
    if follower:
        ends = [end for end in ends if text.startswith(follower, end) or end == len(text)] or ends
    if not ends:
        return word, rest
    end = next((e for e in ends[:8] if text.count("[", 0, e) == text.count("]", 0, e)), ends[0])
    return text[:end], text[end + 1 :]
