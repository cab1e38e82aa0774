"""Tells the user what became of followed files: one notice for each kind of change."""

from collections import defaultdict
from collections.abc import Mapping

from logtui.sources.base import Inputs
from logtui.sources.folders import skipped
from logtui.sources.following.followed_text import FollowedText

KEPT = "what was read before is kept"
_GONE = "deleted; text that was too large to copy is gone"


class ChangeNotices:
    def __init__(self, inputs: Inputs, text_at: Mapping[str, FollowedText | None]) -> None:
        # Files that have left their paths. Until `send`, they may turn up at other ones.
        self.departed: list[tuple[str, FollowedText]] = []
        self.new_files: list[str] = []
        self._inputs, self._text_at = inputs, text_at
        self._paths: defaultdict[str, list[str]] = defaultdict(list)  # by what became of them

    def add(self, path: str, change: str) -> None:
        self._paths[change].append(path)

    def skipped(self, path: str, why: str) -> None:
        notice, lost = skipped([path], why)
        if notice not in self._inputs.notices:
            self._inputs.tell(notice, lost)

    def send(self) -> None:
        for path, text in self.departed:
            self.add(path, self._describe_departure(path, text))
        for change, paths in self._paths.items():
            verb = "were" if paths[1:] else "was"
            self._inputs.tell(f"{_first_of(paths)} {verb} {change}", lost=change == _GONE)
        if self.new_files:
            self._inputs.tell(f"new file: {_first_of(self.new_files)}")
        self.departed, self.new_files = [], []
        self._paths.clear()

    def _describe_departure(self, path: str, text: FollowedText) -> str:
        replaced = self._text_at.get(path) is not None
        if not text.is_deleted:
            return f"rotated; {KEPT}" if replaced else "renamed, and will still be read"
        if text.file.status() is None and not text.is_copied:
            return _GONE
        return f"{'replaced' if replaced else 'deleted'}; {KEPT}"


def _first_of(paths: list[str]) -> str:
    return f"{paths[0]} and {len(paths) - 1:,} more" if paths[1:] else paths[0]
