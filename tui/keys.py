"""The one table of keys. The bindings, the help, the palette and the hints all come from it."""

from typing import NamedTuple


class Key(NamedTuple):
    command: str  # a method of `Commands`
    keys: tuple[str, ...]  # a character, or Textual's name for the key
    meaning: str
    hint: str = ""  # for the bottom bar
    jumps: bool = False  # Ctrl+o comes back from where it leads, as from any list's entry

    @property
    def shown(self) -> str:
        return " ".join(_SHOWN.get(key, key.title() if len(key) > 1 else key) for key in self.keys)


_SHOWN = {
    "down": "↓",
    "up": "↑",
    "left": "←",
    "right": "→",
    "pagedown": "PgDn",
    "pageup": "PgUp",
    "escape": "Esc",
    "shift+down": "Shift+↓",
    "shift+up": "Shift+↑",
    **{f"ctrl+{letter}": f"Ctrl+{letter}" for letter in "bcdfopuz"},
}

SECTIONS = {
    "Move": (
        Key("down", ("j", "down"), "down a row"),
        Key("up", ("k", "up"), "up a row"),
        Key("page_down", ("space", "pagedown", "ctrl+f"), "down a page"),
        Key("page_up", ("pageup", "ctrl+b"), "up a page"),
        Key("half_down", ("ctrl+d",), "down half a page"),
        Key("half_up", ("ctrl+u",), "up half a page"),
        Key("top", ("g", "home"), "go to the top", jumps=True),
        Key("end", ("G", "end"), "go to the last line", jumps=True),
        Key("left", ("left",), "scroll left"),
        Key("right", ("right",), "scroll right"),
        Key("follow", ("F",), "follow the end; moving up pauses", "follow", jumps=True),
    ),
    "Jump": (
        Key("go_to_name", ("T",), "go to a test, file, step or job", "go to"),
        Key("go_to_line", (":",), "go to a line number or a time", jumps=True),
        Key("mark", ("m",), "mark this line, or unmark it"),
        Key("list_marks", ("'",), "list the marks"),
        Key("jump_back", ("ctrl+o",), "back to before the last jump"),
        Key("jump_forward", ("tab",), "forward again"),
    ),
    "Fold": (
        Key("toggle", ("enter",), "toggle a fold; show a JSON record", "unfold"),
        Key("unfold", ("l",), "open a fold"),
        Key("fold", ("h",), "close a fold, or go to the parent"),
        Key("unfold_all", ("+",), "open all folds"),
        Key("fold_all", ("-",), "close all folds"),
    ),
    "Failures": (
        Key("next_failure", ("e",), "next reason, then anomaly", "next", jumps=True),
        Key("previous_failure", ("E",), "previous reason", jumps=True),
        Key("list_failures", ("f",), "list failures, flaky tests, skips", "list"),
        Key("list_durations", ("d",), "durations: where the time went"),
        Key("list_changes", ("C",), "list changes since --against"),
    ),
    "Search and filter": (
        Key("search", ("/",), "search; Ctrl+r: regex or literal", "search", jumps=True),
        Key("next_match", ("n",), "next match", jumps=True),
        Key("previous_match", ("N",), "previous match", jumps=True),
        Key("grep", ("&",), "show only matching lines; &! hides", "filter"),
        Key("hide_alike", ("H",), "hide lines shaped like this one"),
        Key("more_context", ("}",), "more lines around each match"),
        Key("less_context", ("{",), "fewer lines around each match"),
        Key("zoom", ("z",), "show only this group, and back"),
        Key("pick_statuses", ("s",), "filter by status"),
        Key("pick_ranks", ("r",), "filter by rank or host"),
        Key("unique", ("U",), "only what no other rank or host said"),
        Key("pick_backends", ("b",), "filter by backend"),
        Key("only_new", ("c",), "show only lines new since --against", "new lines"),
        Key("toggle_filters", ("x",), "turn filters off and on", "filters off/on"),
        Key("list_filters", ("X",), "list the filters, to take one off"),
        Key("clear", ("escape",), "drop selection, search, last filter"),
    ),
    "View": (
        Key("overview", ("o",), "the overview of the job or run, and back", "overview"),
        Key("wrap", ("w",), "wrap long lines"),
        Key("timestamps", ("t",), "show timestamps and line prefixes", "prefixes"),
        Key("flat", ("v",), "flat view, in the file's order"),
        Key("by_time", ("M",), "merge the files in clock order, and back", "by time"),
    ),
    "Fix and try again": (
        Key("open_source", ("O",), "open the file in $VISUAL or $EDITOR", "edit"),
        Key("run_again", ("R",), "run the command again", "run again"),
        Key("interrupt", ("ctrl+c",), "interrupt the command; else quit", "interrupt"),
    ),
    "Hand it on": (
        Key("select", ("V",), "start or drop a selection"),
        Key("select_down", ("shift+down",), "select downwards"),
        Key("select_up", ("shift+up",), "select upwards"),
        Key("copy", ("y",), "copy the failure, line, group or selection", "copy"),
        Key("copy_rerun", ("Y",), "copy the test's rerun command"),
        Key("save", ("S",), "save the filtered lines to a file"),
    ),
    "logtui": (
        Key("help", ("?",), "help", "help"),
        Key("palette", ("ctrl+p",), "command palette"),
        Key("quit", ("q",), "quit"),
    ),
}
# The help's first screen has only these.
FIRST = ("e", "f", "enter", "o", "/", "&", "T", "t", "w", "y", "escape", "q")
KEYS = [key for section in SECTIONS.values() for key in section]
BY_KEY = {name: key for key in KEYS for name in key.keys}
BY_COMMAND = {key.command: key for key in KEYS}
