"""Tells the user what became of followed files: one notice for each kind of change."""

from collections import defaultdict
from collections.abc import Mapping

from logtui.sources.base import Inputs
from logtui.sources.following.followed_text import FollowedText

KEPT = "what was read before is kept"
_GONE = "deleted; text that was too large to copy is gone"


class ChangeNotices:
    def __init__(self, inputs: Inputs) -> None:
        self.changed: defaultdict[str, list[str]] = defaultdict(list)  # by what became of them
        # Files that have left their paths. Until `send`, they may turn up at other ones.
        self.departed: list[tuple[str, FollowedText]] = []
        self.new_files: list[str] = []
        self._inputs = inputs

    def send(self, text_at: Mapping[str, FollowedText | None]) -> None:
        for path, text in self.departed:
            self.changed[_departure(text, replaced=text_at.get(path) is not None)].append(path)
        for change, paths in self.changed.items():
            verb = "were" if paths[1:] else "was"
            self._inputs.tell(f"{_first_of(paths)} {verb} {change}", lost=change == _GONE)
        if self.new_files:
            self._inputs.tell(f"new file: {_first_of(self.new_files)}")
        self.changed, self.departed, self.new_files = defaultdict(list), [], []


def _departure(text: FollowedText, replaced: bool) -> str:
    if not text.is_deleted:
        return f"rotated; {KEPT}" if replaced else "renamed, and will still be read"
    if text.file.status() is None and not text.is_copied:
        return _GONE
    return f"{'replaced' if replaced else 'deleted'}; {KEPT}"


def _first_of(paths: list[str]) -> str:
    return f"{paths[0]} and {len(paths) - 1:,} more" if paths[1:] else paths[0]
