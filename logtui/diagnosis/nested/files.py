"""The file that a linter names above its complaint, and not in it.

/srv/jam.js                                   [warn] jam.js
  4:1  error  Unexpected var  no-var          [warn] Code style issues found in the above file.
"""

from logtui.diagnosis.nested.passage import Passage
from logtui.parsers.text.patterns import lazy

MAX_ROWS = 200

_COMPLAINT = lazy(r"\d++:\d++ ++(?:error|✖) |\[warn\] Code style issues ")
_ROW = lazy(r"\s*+(?:##\[\w++\] *+)?\d++:\d++ ")
_FILE = lazy(r"(?:\[warn\] )?(\S{1,300}\.\w{1,10})\s*+")


def with_file(message: str, passage: Passage) -> str:
    if not _COMPLAINT.match(message):
        return message
    heading = next((text for text in passage.above(MAX_ROWS) if not _ROW.match(text)), "")
    file = _FILE.fullmatch(heading)
    if file is None:
        return message
    return f"{file[1]}:{message}" if _ROW.match(message) else f"{file[1]}: {message}"
