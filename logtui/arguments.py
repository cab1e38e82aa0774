"""The command line's grammar."""

import argparse
import os
import re
from collections.abc import Sequence
from functools import partial
from typing import NoReturn

from logtui.version import VERSION

REPORTS = {
    "summary": "the verdict, the cause and what else matters, in one screen",
    "json": "everything, for programs",
    "junit": "JUnit XML, one case a test",
    "markdown": "a short report for a step summary or a bug report",
    "excerpt": "the few lines that explain the log, for a chat or a coding agent",
    "lines": "the lines that pass the filters",
}
DEFAULT_BUDGET, SMALLEST_BUDGET = 6000, 300
SHELLS = ("bash", "zsh", "fish", "tcsh", "powershell")
_EXAMPLES = """\
examples:
  logtui job.log[:LINE]        view a log; it opens on the failure
  logtui -f slurm-77.out       follow it from the end
  logtui -f slurm:77 --check   wait until the job ends, fails or stalls
  make test 2>&1 | logtui      read a pipe
  logtui -- pytest -v          run a command and follow it
  logtui logs/ run.zip a.log.gz https://github.com/O/R/actions/runs/1

In the viewer, ? lists the keys. Exit status: 0; 1 or 3 for --check; 2 for wrong
usage or unreadable input; after -- COMMAND, the command's own."""


class UsageError(Exception):
    """The message is one line that names the cause."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see logtui --help)")


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Besides the options: `logs`, `command`, and `line`, a (log's index, line number) or None."""
    words = list(words)
    split = words.index("--") if "--" in words else len(words)
    options = make_parser().parse_intermixed_args(words[:split])
    options.command = words[split + 1 :]
    if split < len(words) and not options.command:
        raise UsageError("no command follows --")
    if options.command and options.logs:
        raise UsageError("give either logs or -- COMMAND, not both")
    if options.line_number and options.report != "lines":
        raise UsageError("-n goes with --lines")
    if options.budget and options.report != "excerpt":
        raise UsageError("--budget goes with --excerpt")
    if options.stall and not options.follow:
        raise UsageError("--stall goes with -f")
    options.line = None
    for index, log in enumerate(options.logs):
        at = re.fullmatch(r"(.+?):([0-9]{1,12})(?::[0-9]*)?", log)
        if at and not re.search("://|#step:|^slurm:", log) and not os.path.exists(log):
            options.logs[index], options.line = at[1], (index, int(at[2]))
    return options


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="logtui",
        usage="logtui [options] [LOG ...] [-- COMMAND ...]",
        description="Fold a CI log, and open on the line that explains its failure.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "logs",
        nargs="*",
        metavar="LOG",
        help="a file, folder, archive, GitHub URL or slurm:JOBID; - for a pipe",
    )
    add("-f", "--follow", action="store_true", help="start at the end; with a report, wait for it")
    add(
        "--stall",
        metavar="DURATION",
        type=_duration,
        help="with -f, this long without progress is a stall: 90s, 10m, 2h",
    )
    add(
        "--against",
        metavar="OLD",
        action="append",
        default=[],
        help="compare with an earlier run, or GitHub's last-green; repeat it for several",
    )
    add("--by-time", action="store_true", help="several files as one, in clock order")
    add("--check", action="store_true", help="exit 0 if the job passed, 1 if not, 3 if unknown")
    add("--config", metavar="FILE", help="your own formats (default: .logtui.toml)")
    add("--max-size", metavar="SIZE", type=_size, help="how far an archive may expand: 500M, 80G")
    add(
        "--completion",
        metavar="SHELL",
        choices=SHELLS,
        help=f"print the script that completes this command in {', '.join(SHELLS)}",
    )
    add("--version", action="version", version=f"logtui {VERSION}")

    filters = parser.add_argument_group("filters, for the viewer and every report")
    add = filters.add_argument
    add("--status", metavar="LIST", help="failed,flaky,...; failed includes error and crashed")
    add("--job", metavar="REGEX", action="append", help="the jobs of a run whose names match")
    add("--rank", metavar="LIST", help="0-3,7; HOST:PID; none for lines without a rank")
    add("--host", metavar="LIST", help="oak2,oak5; also oak* and oak[01-04]")
    add("--unique", action="store_true", help="with those: only what no other rank or host printed")
    add(
        "--since", metavar="TIME", help="10:05, 2026-04-12T10:05:30, +10m from the start, 10m to go"
    )
    add("--until", metavar="TIME", help="lines printed up to then; a time is as the log prints it")
    add("--range", metavar="FIRST-LAST", help="these lines of each source; SOURCE:10-90 for one")
    add("--backend", metavar="LIST", help="nccl, rccl, gloo, mpi, ucc, ucx, xccl")
    add(
        "--grep",
        metavar="REGEX",
        action="append",
        help="lines that match, and match every other --grep; a capital makes case matter",
    )
    add("--hide", metavar="REGEX", action="append", help="leave out lines that match; repeatable")
    add(
        "-C",
        "--context",
        metavar="N",
        type=_count,
        default=0,
        help="also N lines on each side of those that --grep finds",
    )
    parser.set_defaults(filters=[action.dest for action in filters._group_actions])

    reports = parser.add_argument_group("reports, printed instead of viewing")
    choice = reports.add_mutually_exclusive_group()
    for name, meaning in REPORTS.items():
        choice.add_argument(
            f"--{name}", dest="report", action="store_const", const=name, help=meaning
        )
    reports.add_argument(
        "-n", "--line-number", action="store_true", help="with --lines: [SOURCE:]LINE: before each"
    )
    reports.add_argument(
        "--budget",
        metavar="CHARACTERS",
        type=partial(_count, least=SMALLEST_BUDGET),
        help=f"the most that --excerpt prints; {DEFAULT_BUDGET:,} by default",
    )
    reports.add_argument(
        "--show-secrets", action="store_true", help="keep what looks like a credential"
    )
    return parser


def _count(text: str, least: int = 0) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) < least:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from {least} up")
    return int(text)


def _duration(text: str) -> float:
    if re.fullmatch(r"(?:[0-9]{1,9}(?:\.[0-9]+)?[smhd])+", text):
        units = {"s": 1, "m": 60, "h": 3600, "d": 86400}
        if seconds := sum(float(n) * units[unit] for n, unit in re.findall(r"([0-9.]+)(.)", text)):
            return seconds
    raise argparse.ArgumentTypeError(f"{text!r} is not a time such as 90s, 10m or 2h")


def _size(text: str) -> int:
    size = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) ?([KMGT]?)(?:I?B)?", text.upper())
    if not size:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 500M or 80G")
    return int(float(size[1]) * (1 << 10 * " KMGT".index(size[2] or " ")))
