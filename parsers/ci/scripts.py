"""The script and settings that GitHub echoes at the start of a step.

    ##[group]Run set -x
    set -x
    ./test.sh || echo "FAILED tests/a.py::test_b"
    shell: /usr/bin/bash -e {0}
    ##[endgroup]

None of it is output, so no other parser may read it.
"""

from collections.abc import Iterator
from itertools import takewhile

from logtui.model.tree import Tree
from logtui.parsers.ci import markers
from logtui.parsers.engine.chunk import Line
from logtui.parsers.engine.rules import Parser
from logtui.parsers.text.patterns import lazy

SCRIPT = "script"  # the name of the section
# Scripts are read back for a title, and a generated one can be any length.
MAX_READ_BACK = 500

_LINES_WITHOUT_MARKERS = lazy(rb"(?:[^#\n]*+(?:#(?!#[\[*])[^#\n]*+)*+\n)*+")
_ENDS = lazy(f"{markers.END_GROUP}|{markers.GROUP}|{markers.ERROR}")


class EchoedScripts(Parser):
    signs = markers.STARTS

    def hide_after(self, line: Line) -> None:
        self.scope.watch(self, False)
        self.scope.skim(line, _LINES_WITHOUT_MARKERS)
        self.scope.watch(self, True)

    def watch(self, line: Line) -> bool:
        if _ENDS.match(line.text):
            self.scope.watch(self, False)
            return False
        self.hide_after(line)
        return True


def commands(tree: Tree, section: int, stop: int) -> Iterator[str]:
    """The lines of the script, without the settings after it."""
    return takewhile(lambda text: not _is_shell(text), _echoed(tree, section, stop))


def runs_a_shell(tree: Tree, section: int) -> bool:
    """Whether the step is a `run:`, as opposed to an action."""
    stop = tree.stops.get(section, tree.first(section))
    return any(map(_is_shell, _echoed(tree, section, stop)))


def _echoed(tree: Tree, section: int, stop: int) -> Iterator[str]:
    start = tree.first(section) + 1
    return tree.lines.texts(start, min(stop, start + MAX_READ_BACK))


def _is_shell(text: str) -> bool:
    return text.startswith("shell: ")
