"""How each viewer is started and driven."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.terminal import Terminal

VERDICT = "FAILED|PASSED|INCOMPLETE|UNKNOWN"
# Words of the logs, or of logtui's headers for them, that no viewer's own chrome has.
ANY_TEXT = (
    r"Set up job|steps passed|runner version|\d{4}-\d\d-\d\dT.*Z |pytest|::test_|step \d+ loss"
    r"|uploading part"
)


class Contender(NamedTuple):
    name: str
    command: tuple[str, ...]
    top: tuple[str, ...] = ("g",)
    end: tuple[str, ...] = ("G",)
    find: str = "/"
    submit: str = "Enter"
    has_regex: bool = True
    follow: tuple[str, ...] = ()


LOGTUI = Contender("logtui", (sys.executable, "-m", "logtui"), top=("-", "g"), follow=("-f",))
LNAV = Contender("lnav", ("lnav",))
PEERS = (
    LNAV,
    Contender(
        "toolong", ("tl",), top=("Home",), end=("End",), find="C-f", submit="Down", has_regex=False
    ),
    Contender("less", ("less", "-N", "-S"), follow=("+F",)),
)


def installed(names: list[str]) -> list[Contender]:
    wanted = [peer for peer in PEERS if peer.name in names]
    for peer in wanted:
        if not shutil.which(peer.command[0]):
            print(f"{peer.name} is not installed, and is skipped", file=sys.stderr)
    return [LOGTUI, *(peer for peer in wanted if shutil.which(peer.command[0]))]


def warm(path: Path) -> None:
    """Every viewer finds the file in the page cache, so that none is charged for the disk."""
    with path.open("rb", buffering=0) as file:
        while file.read(1 << 20):
            pass


@contextmanager
def running(viewer: Contender, *arguments: str | Path, **environment: str) -> Iterator[Terminal]:
    with (
        tempfile.TemporaryDirectory() as home,
        closing(Terminal(Path(home), environment)) as terminal,
    ):
        terminal.start([*viewer.command, *map(str, arguments)])
        yield terminal
