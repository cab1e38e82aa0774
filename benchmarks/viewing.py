"""Opening, searching, filtering and moving in one big log."""

import re
import shutil
import subprocess
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks import workloads
from benchmarks.results import Results
from benchmarks.terminal import Terminal
from benchmarks.viewers import ANY_TEXT, LNAV, LOGTUI, VERDICT, Contender, running, warm

_KEY_PAUSE = 0.03
_PRESSES = 40


def measure(path: Path, viewers: list[Contender], runs: int, ranked: bool) -> None:
    results = Results(path.name)
    for _ in range(runs):
        for viewer in viewers:
            warm(path)
            with running(viewer, path) as terminal:
                _load(viewer, terminal, results)
                _search(viewer, terminal, path, results)
                if ranked and viewer in (LOGTUI, LNAV):
                    _filter_by_rank(viewer, terminal, results)
        warm(path)
        with running(LOGTUI, path) as terminal:
            _keys(terminal, results)
        warm(path)
        _limits(path, results)
    results.print()


def _load(viewer: Contender, terminal: Terminal, results: Results) -> None:
    results.add("first screen, s", viewer.name, terminal.until(ANY_TEXT) - terminal.started)
    terminal.press(*viewer.end)
    results.add("last line, s", viewer.name, terminal.until(workloads.LAST_LINE) - terminal.started)
    if viewer is LOGTUI:
        terminal.until(lambda screen: re.search(VERDICT, screen.partition("\n")[0]))
    terminal.until_idle()
    results.add("whole log, CPU s", viewer.name, terminal.cpu_seconds())
    results.add("peak memory, MB", viewer.name, terminal.peak_megabytes())


def _search(viewer: Contender, terminal: Terminal, path: Path, results: Results) -> None:
    patterns = {"literal": workloads.NEEDLE_LITERAL, "regex": workloads.NEEDLE_REGEX}
    for kind, pattern in islice(patterns.items(), 1 + viewer.has_regex):
        terminal.press(*viewer.top)
        terminal.until_idle()
        terminal.until(lambda screen: workloads.NEEDLE_SEEN not in screen)
        warm(path)
        terminal.press(viewer.find)
        terminal.rest(0.5)
        sent = terminal.press(pattern, viewer.submit)
        if viewer is LNAV:  # it only goes to the hit by itself if it finds it soon
            terminal.until(f"{workloads.NEEDLE_SEEN}|1 hits? for .{re.escape(pattern)}")
            terminal.press("n")
        results.add(f"search, {kind}, s", viewer.name, terminal.until(workloads.NEEDLE_SEEN) - sent)
        terminal.until_idle()


def _filter_by_rank(viewer: Contender, terminal: Terminal, results: Results) -> None:
    rank = workloads.FILTERED_RANK

    def only_that_rank(screen: str) -> bool:
        return set(re.findall(r"(?:\[rank| r)(\d+)(?:\]: | │)", screen)) == {str(rank)}

    terminal.press(*viewer.top)
    terminal.until_idle()
    terminal.press("r" if viewer is LOGTUI else ":")
    terminal.until_idle()
    sent = terminal.press(str(rank) if viewer is LOGTUI else rf"filter-in ^\[rank{rank}\]", "Enter")
    results.add("rank filter, first rows, s", viewer.name, terminal.until(only_that_rank) - sent)
    terminal.press(*viewer.end)
    done = terminal.until(lambda screen: "last words" in screen and only_that_rank(screen))
    results.add("rank filter, all, s", viewer.name, done - sent)


def _keys(terminal: Terminal, results: Results) -> None:
    def timed(*keys: str, while_loading: bool = False) -> list[float]:
        seconds = []
        for key in islice(cycle(keys), _PRESSES * (5 if while_loading else 1)):
            if while_loading and "reading" not in terminal.screen().partition("\n")[0]:
                break
            seconds.append(terminal.key_to_frame(key))
            terminal.rest(_KEY_PAUSE)
        return seconds

    terminal.until(ANY_TEXT)
    terminal.press("+")
    terminal.rest(0.2)
    loading = timed("NPage", "j", "j", "k", while_loading=True)
    results.add_95th("key to frame while loading, p95 ms", "logtui", loading)
    terminal.until_idle()
    results.add_95th("scroll, p95 ms", "logtui", timed("j", "NPage"))
    terminal.press("g")
    terminal.until_idle()
    if "▾" in terminal.screen():
        results.add_95th("fold, p95 ms", "logtui", timed("Enter"))
        results.add_95th("open and close all, p95 ms", "logtui", timed("-", "+"))
    if "e next" in terminal.screen().rpartition("\n")[2]:
        results.add_95th("next failure, p95 ms", "logtui", timed("e", "g")[::2])
    sent = terminal.press("q")
    results.add("quit, s", "logtui", terminal.until(lambda _: terminal.has_ended()) - sent)


def _limits(path: Path, results: Results) -> None:
    for name, command in (
        ("last line, s", ["wc", "-l"]),
        ("search, literal, s", ["rg", "-c", "-F", workloads.NEEDLE_LITERAL]),
        ("search, regex, s", ["rg", "-c", workloads.NEEDLE_REGEX]),
    ):
        if shutil.which(command[0]):
            started = time.monotonic()
            subprocess.run([*command, path], capture_output=True, check=True)
            results.add(name, "wc, rg", time.monotonic() - started)
