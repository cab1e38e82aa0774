"""The tests of a session that have no name: those seen as a dot, or only counted in the footer."""

from logtui.model.status import Status
from logtui.model.tree import Tree


class Tally:
    def __init__(self, tree: Tree, home: int) -> None:
        self._tree = tree
        self._home = home
        self._unnamed: dict[Status, dict[int, int]] = {}  # by status, then by file

    def total(self, status: Status) -> int:
        return sum(self._unnamed.get(status, {}).values())

    def add(self, file: int, status: Status, tests: int) -> None:
        files = self._unnamed.setdefault(status, {})
        files[file] = files.get(file, 0) + tests
        if not files[file]:
            del files[file]
        self._tree.count(file, status, tests)

    def first_file(self, status: Status) -> int | None:
        return next(iter(self._unnamed.get(status, ())), None)

    def take(self, file: int, status: Status) -> None:
        """One of them has got its name."""
        for holder in (file, self._home):
            if holder in self._unnamed.get(status, ()):
                self.add(holder, status, -1)
                return

    def settle(self, status: Status, tests: int) -> None:
        """The footer is right, whatever the dots suggested."""
        missing = max(tests, 0) - self.total(status)
        if missing > 0:
            self.add(self._home, status, missing)
        while missing < 0:
            file, count = next(iter(self._unnamed[status].items()))
            self.add(file, status, max(missing, -count))
            missing = min(missing + count, 0)
