"""pytest's ids, whose paths may hold spaces, and whose parameters brackets, `::` and ` - ` too."""

from logtui.parsers.text.patterns import lazy

# How many closing brackets are tried as the end of an id.
MAX_ENDS = 8

# A path, in two parts: the words before its spaces, if it has any, and the rest.
PATH_WORD = r"[\w./\\-]++"
SPACED = rf"(?:{PATH_WORD}(?<!\.py) ){{0,8}}+"

_SPACED_FILE = lazy(rf"({SPACED}){PATH_WORD}(?<=\.py)(?=::| - |$)")
_PARAMETERS_END = lazy(r"\](?= |$)")
_STRAY_BRACKET = lazy(r"[^\[\]]*+\](?= |$)")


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
    if "::" not in word and (file := _SPACED_FILE.match(text)) and file[1]:
        name, rest = split_id(text[file.end(1) :], follower)
        return file[1] + name, rest
    if "[" not in word:
        return word, rest
    end = len(word)
    if follower or word[-1] != "]" or word.count("[") != word.count("]"):
        ends = [match.end() for match in _PARAMETERS_END.finditer(text)]
        followed = [end for end in ends if text.startswith(follower, end) or end == len(text)]
        ends = (followed or ends or [end])[:MAX_ENDS]
        end = next((e for e in ends if text.count("[", 0, e) == text.count("]", 0, e)), ends[0])
    if not follower and (stray := _STRAY_BRACKET.match(text, end)):
        end = stray.end()
    return text[:end], text[end + 1 :]
