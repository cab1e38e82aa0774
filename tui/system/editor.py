"""From a path in a log to a file here, and the words that open it in the user's editor.

The path is log text. It is used only if it is an existing file, and then as an absolute path, which
no editor reads as an option or a command. No shell sees it.
"""

import os
import re
import shlex
import subprocess
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from itertools import islice

from logtui.query.rows.source_places import SourcePlace, within_library
from logtui.tui.notices import Refusal, need

_GIT_SECONDS = 2
_MAX_LINES_SOUGHT = 100_000
# Any other takes vi's form, which less and git count on too.
_VI_FORM = ("+{line}", "{path}")
_FORMS = {
    **dict.fromkeys(
        ("code", "code-insiders", "codium", "cursor", "windsurf"), ("--goto", "{path}:{line}")
    ),
    **dict.fromkeys(("subl", "zed", "hx", "helix"), ("{path}:{line}",)),
    **dict.fromkeys(
        ("idea", "pycharm", "clion", "goland", "webstorm", "kate", "mate"),
        ("--line", "{line}", "{path}"),
    ),
    "notepad": ("{path}",),
}


def editor_words(path: str, line: int) -> list[str]:
    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    need(editor, "set $VISUAL or $EDITOR to open files")
    try:
        words = [editor] if os.path.isfile(editor) else shlex.split(editor, posix=os.name != "nt")
    except ValueError:
        raise Refusal(f"the quotes of your editor's command do not match: {editor}") from None
    form = _FORMS.get(os.path.splitext(os.path.basename(words[0]))[0].lower(), _VI_FORM)
    program = os.path.expanduser(words[0])
    return [program, *words[1:], *(word.format(path=path, line=line) for word in form)]


def first_found(places: Iterable[SourcePlace]) -> tuple[str, int]:
    """An absolute path and a line, from the working directory or the repository that it is in."""
    top = _git(".", "rev-parse", "--show-toplevel").rstrip("\n")
    tracked = cache(lambda: _git(top, "ls-files", "-z").split("\0") if top else [])
    find, missing = cache(partial(_find, top, tracked)), ""
    for place in places:
        if path := find(place.path):
            return path, place.line or _line_of_function(path, place.function)
        missing = missing or place.path
    raise Refusal(f"no such file here: {missing}" if missing else "no file is named here")


def _find(top: str, tracked: Callable[[], list[str]], named: str) -> str | None:
    library = within_library(named)
    parts = [part for part in re.split(r"[/\\]", library or named) if part not in ("", ".")]
    if not (parts and named.isprintable()):
        return None
    # Another machine's folders come off the front. A package's name must stay.
    ends = ["/".join(parts[cut:]) for cut in range(1 if library else len(parts))]
    shared = named.startswith(("\\\\", "//"))  # on Windows, a look at it would call a host
    beside = (os.path.join(root, end) for end in ends for root in (".", top))
    if path := next(filter(os.path.isfile, beside if shared else (named, *beside)), None):
        return os.path.abspath(path)
    # Go and Java name a file without its folder.
    found = [os.path.join(top, name) for name in tracked() if name.endswith(f"/{ends[0]}")]
    return found[0] if len(found) == 1 and os.path.isfile(found[0]) else None


def _git(folder: str, *words: str) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(
            ["git", *words], cwd=folder, capture_output=True, timeout=_GIT_SECONDS, check=True
        )
        return os.fsdecode(done.stdout)
    return ""


def _line_of_function(path: str, name: str) -> int:
    with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
        lines = enumerate(islice(file, _MAX_LINES_SOUGHT if name else 0), 1)
        return next((number for number, text in lines if f" {name}(" in text), 1)
    return 1
