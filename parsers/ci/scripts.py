"""The script and settings that GitHub echoes at the start of a step.

    ##[group]Run set -x
    set -x
    ./test.sh || echo "FAILED tests/a.py::test_b"
    shell: /usr/bin/bash -e {0}
    ##[endgroup]

None of it is output, so no other parser may read it.
"""

from itertools import takewhile

from logtui.model.tree import Tree
from logtui.parsers.ci import markers
from logtui.parsers.engine.rules import Line, Parser
from logtui.parsers.text.patterns import lazy

SCRIPT = "script"  # the name of the section
# Scripts are read back for a title, and a generated one can be any length.
MAX_READ_BACK = 500

_LINES_WITHOUT_MARKERS = lazy(rb"(?:[^#\n]*+(?:#(?!#[\[*])[^#\n]*+)*+\n)*+")
_ENDS = lazy(f"{markers.END_GROUP}|{markers.GROUP}|{markers.ERROR}")


class EchoedScripts(Parser):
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


def echoed(tree: Tree, section: int) -> tuple[list[str], bool]:
    """A script's lines without its settings, and whether a shell runs it, and not an action."""
    start = tree.first(section) + 1
    stop = min(tree.stops.get(section, start), start + MAX_READ_BACK)
    texts = list(tree.lines.texts(start, stop))
    commands = list(takewhile(lambda text: not text.startswith("shell: "), texts))
    return commands, len(commands) < len(texts)
