"""A raw GitHub log as its web page shows it, in the ways that people copy it."""

import re

_STAMP = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_WORDS = {"##[error]": "Error: ", "##[warning]": "Warning: ", "##[command]": "", "##[group]": ""}
_STEP_STARTS = ("##[group]Run ", "Post job cleanup.", "Cleaning up orphan processes")

PAGE_COPIES = {
    "unfolded": {},
    "with timestamps": {"stamp": "Fri, 02 Jan 2026 03:04:05 GMT "},
    "with durations": {"durations": True},
    "folded, with durations": {"durations": True, "indent": None},
    "unindented": {"indent": ""},
}


def page_copy(text, stamp="", durations=False, indent="  "):
    """With no `indent`, each group is folded shut, unless it holds an error."""
    shown, group = [], None
    for raw in text.removesuffix("\n").split("\n"):
        line = _COLOUR.sub("", _STAMP.sub("", raw.rstrip("\r")))
        if line.startswith(("##[start-action", "##[end-action")):
            continue
        if line.startswith(("##[group]", "##[endgroup]", "##[error]", *_STEP_STARTS)):
            if group and (indent is not None or line.startswith("##[error]")):
                shown += [(indent or "") + inner for inner in group]
            group = None
        if durations and line.startswith(_STEP_STARTS):
            shown.append("2s")
        if group is not None:
            group.append(_in_words(line))
        elif not line.startswith("##[endgroup]"):
            shown.append(_in_words(line))
        if line.startswith("##[group]"):
            group = []
    return "".join(f"{stamp}{line}\n" for line in shown + (group or []))


def _in_words(line):
    marker = line[: line.find("]") + 1]
    return _WORDS[marker] + line[len(marker) :] if marker in _WORDS else line
