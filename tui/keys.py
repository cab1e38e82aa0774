"""The one table of keys. The bindings, the help, the palette and the hints all come from it."""

from typing import NamedTuple


class Key(NamedTuple):
    command: str  # a method of `Commands`
    keys: tuple[str, ...]  # a character, or Textual's name for the key
    meaning: str
    by: int = 0  # for a command that goes either way: 1 or -1, which its method is given
    jumps: bool = False  # Ctrl+o comes back from where it leads, as from any list's entry

    @property
    def shown(self) -> str:
        return " ".join(_SHOWN.get(k, k.capitalize() if len(k) > 1 else k) for k in self.keys)


_SHOWN = {"down": "↓", "up": "↑", "left": "←", "right": "→", "escape": "Esc"}
_SHOWN |= {"pagedown": "PgDn", "pageup": "PgUp", "shift+down": "Shift+↓", "shift+up": "Shift+↑"}

SECTIONS = {
    "Move": (
        Key("move", ("j", "down"), "down a row", 1),
        Key("move", ("k", "up"), "up a row", -1),
        Key("page", ("space", "pagedown", "ctrl+f"), "down a page", 1),
        Key("page", ("pageup", "ctrl+b"), "up a page", -1),
        Key("half_page", ("ctrl+d",), "down half a page", 1),
        Key("half_page", ("ctrl+u",), "up half a page", -1),
        Key("top", ("g", "home"), "go to the top", jumps=True),
        Key("end", ("G", "end"), "go to the last line", jumps=True),
        Key("shift", ("left",), "scroll left", -1),
        Key("shift", ("right",), "scroll right", 1),
        Key("follow", ("F",), "follow the end; moving up pauses", jumps=True),
    ),
    "Jump": (
        Key("go_to_name", ("T",), "go to a test, file, step or job"),
        Key("go_to_line", (":",), "go to a line number or a time", jumps=True),
        Key("mark", ("m",), "mark this line, or unmark it"),
        Key("list_marks", ("'",), "list the marks"),
        Key("retrace", ("ctrl+o",), "back to before the last jump", -1),
        Key("retrace", ("tab",), "jump forward again", 1),
    ),
    "Fold": (
        Key("toggle", ("enter",), "toggle a fold; show a JSON record"),
        Key("unfold", ("l",), "open a fold"),
        Key("fold", ("h",), "close a fold, or go to the parent"),
        Key("unfold_all", ("+",), "open all folds"),
        Key("fold_all", ("-",), "close all folds"),
    ),
    "Failures": (
        Key("to_failure", ("e",), "next reason, then anomaly", 1, jumps=True),
        Key("to_failure", ("E",), "previous reason", -1, jumps=True),
        Key("list_failures", ("f",), "list failures, flaky tests, skips"),
        Key("list_durations", ("d",), "durations: where the time went"),
        Key("list_changes", ("C",), "list changes since --against"),
    ),
    "Search and filter": (
        Key("search", ("/",), "search; Ctrl+r: regex or literal", jumps=True),
        Key("to_match", ("n",), "next match", 1, jumps=True),
        Key("to_match", ("N",), "previous match", -1, jumps=True),
        Key("grep", ("&",), "show only matching lines; &! hides"),
        Key("hide_alike", ("H",), "hide lines shaped like this one"),
        Key("context", ("}",), "more lines around each match", 1),
        Key("context", ("{",), "fewer lines around each match", -1),
        Key("zoom", ("z",), "show only this group, and back"),
        Key("pick_statuses", ("s",), "filter by status"),
        Key("pick_ranks", ("r",), "filter by rank or host"),
        Key("unique", ("U",), "only what no other rank or host said"),
        Key("pick_backends", ("b",), "filter by backend"),
        Key("only_new", ("c",), "show only lines new since --against"),
        Key("toggle_filters", ("x",), "turn filters off and on"),
        Key("list_filters", ("X",), "list the filters, to take one off"),
        Key("clear", ("escape",), "drop selection, search, last filter"),
    ),
    "View": (
        Key("overview", ("o",), "the overview of the job or run, and back"),
        Key("wrap", ("w",), "wrap long lines"),
        Key("timestamps", ("t",), "show timestamps and line prefixes"),
        Key("flat", ("v",), "flat view, in the file's order"),
        Key("by_time", ("M",), "merge the files in clock order, and back"),
    ),
    "Fix and try again": (
        Key("open_source", ("O",), "open the file in $VISUAL or $EDITOR"),
        Key("run_again", ("R",), "run the command again"),
        Key("interrupt", ("ctrl+c",), "interrupt the command; else quit"),
    ),
    "Hand it on": (
        Key("select", ("V",), "start or drop a selection"),
        Key("extend_selection", ("shift+down",), "select downwards", 1),
        Key("extend_selection", ("shift+up",), "select upwards", -1),
        Key("copy", ("y",), "copy the failure, line, group or selection"),
        Key("copy_rerun", ("Y",), "copy the test's rerun command"),
        Key("save", ("S",), "save the filtered lines to a file"),
    ),
    "logtui": (
        Key("help", ("?",), "help"),
        Key("palette", ("ctrl+p",), "command palette"),
        Key("quit", ("q",), "quit"),
    ),
}
# The help's first screen has only these.
FIRST = ("e", "f", "enter", "o", "/", "&", "T", "t", "w", "y", "escape", "q")
KEYS = [key for section in SECTIONS.values() for key in section]
BY_KEY = {name: key for key in KEYS for name in key.keys}
BY_COMMAND = {key.command: key for key in reversed(KEYS)}  # of two, the first
