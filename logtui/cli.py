"""The `logtui` command. Imports wait until they are needed, because start-up time shows."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from logtui.arguments import DEFAULT_BUDGET, UsageError, make_parser, parse
from logtui.sources.errors import InputError

if TYPE_CHECKING:
    from logtui.query.query import Query

INTERRUPTED = 130
LAST_GREEN = "last-green"
# A summary that is not for a terminal can afford longer rows.
PIPED_WIDTH = 160
# Importing and folding make many objects and few cycles. Python's own threshold is 700.
GC_THRESHOLD_WHILE_IMPORTING, GC_THRESHOLD = 1_000_000, 50_000


def main(words: Sequence[str] | None = None) -> int:
    try:
        with ExitStack() as cleanup:
            options = parse(sys.argv[1:] if words is None else words)
            status = _run(options, cleanup)
    except (UsageError, InputError) as error:
        _complain(str(error))
        return 2
    except KeyboardInterrupt:
        return INTERRUPTED
    if status == INTERRUPTED and options.follow and options.check and any(map(os.isatty, (0, 2))):
        _die_of_interrupt()
    return status


def _die_of_interrupt() -> None:
    """Only then does a shell drop the rest of `logtui -f LOG --check || scancel 77`."""
    import signal

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.raise_signal(signal.SIGINT)


def _run(options: Namespace, cleanup: ExitStack) -> int:
    if sys.stdout is None:
        raise UsageError("cannot write the report: standard output is closed")
    if options.completion:
        from logtui.completion import script

        _print([script(make_parser(), options.completion)])
        return 0
    if not options.logs and not options.command:
        if sys.stdin is None or sys.stdin.isatty():
            raise UsageError("name a log, pipe one in, or give -- COMMAND (see logtui --help)")
        options.logs = ["-"]
    gc.set_threshold(GC_THRESHOLD_WHILE_IMPORTING)
    _import_numpy()
    from logtui.config import load_setup
    from logtui.loading.compile_cache import keeping_compiled
    from logtui.loading.ending_early import signals_end_input
    from logtui.loading.log import Log, begin_folding
    from logtui.query.query import Query
    from logtui.sources.opening import open_inputs

    cleanup.enter_context(keeping_compiled())
    wanted = baseline = None
    if any(vars(options)[flag] for flag in options.filters):
        from logtui.query.filtering.filters import read_filter

        wanted = read_filter(vars(options))
    setup = load_setup(options.config)
    viewing = not options.report and not options.check and sys.stdout.isatty()
    one_log = viewing and len(options.logs) == 1 and not options.follow
    head_start = scan_ahead = None
    if one_log:
        from logtui.first_look.scanning import begin_scanning

        head_start = begin_folding(options.logs[0], setup)
        scan_ahead = begin_scanning(options.logs[0])
    _exit_on_signals()
    notices = _find_last_green(options)
    earlier = [
        Log(cleanup.enter_context(closing(open_inputs([old], max_bytes=options.max_size))), setup)
        for old in options.against
    ]
    if earlier:
        from logtui.query.comparing.baseline import Baseline

        baseline = Baseline(*earlier)
    inputs = open_inputs(
        options.logs,
        command=options.command,
        live=viewing or options.follow,
        wait=options.follow,
        max_bytes=options.max_size,
    )
    inputs.notices += notices
    log = Log(cleanup.enter_context(closing(inputs)), setup)
    log.folding.head_start, log.scan_ahead = head_start, scan_ahead

    if viewing:
        from logtui.query.filtering.filters import Filter
        from logtui.tui.launch import view
        from logtui.tui.viewer import Start

        wanted, files = wanted or Filter(), (*options.logs, *options.against)
        start = Start(wanted, baseline, options.follow, options.line, options.command, files, setup)
        start = start._replace(
            stall=options.stall, by_time=options.by_time, show_secrets=options.show_secrets
        )
        return view(log, start, lambda query: _print(_report(options, query)))

    gc.freeze()
    gc.set_threshold(GC_THRESHOLD)
    stall = ""
    with signals_end_input(inputs, options.follow) as caught:
        if options.follow:
            from logtui.watching.waiting import Waiter

            stall = Waiter(log, options.stall).wait(caught)
        else:
            log.load()
    query = Query(log, wanted, baseline=baseline and baseline.load_for(log))
    _print(_report(options, query))
    gc.freeze()  # or Python would look through every object for cycles on its way out
    if caught:
        return 128 + caught[0]
    if inputs.exit_status:
        return inputs.exit_status
    if options.check:
        return _check(query, stall)
    return 1 if options.command and inputs.running else 0  # it is about to be stopped


def _find_last_green(options: Namespace) -> list[str]:
    """Put that run's address in the word's place, and return a notice of it."""
    if LAST_GREEN not in options.against or os.path.exists(LAST_GREEN):
        return []
    from logtui.sources.remote.github.last_green import last_green

    address = last_green(options.logs)
    options.against = [address if old == LAST_GREEN else old for old in options.against]
    return [f"the latest green run is {address}"]


def _check(query: "Query", stall: str) -> int:
    from logtui.reports.check import check

    status, why = check(query)
    if stall or why:
        _complain(stall or why)
    return status


def _import_numpy() -> None:
    """Without the thread for each core that its BLAS would start: nothing here needs them."""
    name = "OPENBLAS_NUM_THREADS"
    if name not in os.environ:
        os.environ[name] = "1"
        import numpy  # noqa: F401

        del os.environ[name]  # a command that we run must not inherit it


def _report(options: Namespace, query: "Query") -> Iterable[str]:
    name = options.report or "summary"
    if name == "summary":
        from logtui.reports import summary

        terminal = sys.stdout.isatty()
        width = max(os.get_terminal_size().columns or 80, 40) if terminal else PIPED_WIDTH
        colour = terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        return summary.render(query, width, colour, options.show_secrets)
    if name == "json":
        from logtui.reports import as_json

        return as_json.render(query, options.show_secrets)
    if name == "excerpt":
        from logtui.reports import excerpt

        budget = options.budget or DEFAULT_BUDGET
        return excerpt.render(query, budget, options.logs, options.show_secrets)
    if name == "markdown":
        from logtui.reports import markdown

        return markdown.render(query, options.show_secrets)
    # These two have no place of their own for notices.
    empty = query.selection and not query.selection.shown
    for notice in query.log.notices + ([query.why_empty()] if empty else []):
        _complain(notice, options.show_secrets)
    if options.by_time or options.since or options.until:
        from logtui.query.cluster.facts import facts_of

        for note in facts_of(query.log).clock_notes:
            _complain(note)
    if name == "junit":
        from logtui.reports import junit

        return junit.render(query, options.show_secrets)
    from logtui.reports import lines

    return lines.render(query, options.line_number, options.by_time)


def _print(pieces: Iterable[str]) -> None:
    out = sys.stdout.buffer  # always UTF-8, whatever the locale
    try:
        for piece in pieces:
            out.write(piece.encode(errors="replace"))
        out.flush()
    except OSError as error:
        # Or Python would try the flush again at exit, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # `| head` has seen enough
            raise UsageError(f"cannot write the report: {error.strerror}") from None


def _exit_on_signals() -> None:
    """Unwind, so that a running command is stopped too."""
    import signal

    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, lambda number, _: sys.exit(128 + number))


def _complain(message: str, show_secrets: bool = False) -> None:
    from logtui.query.secrets.shapes import masked

    message = message if show_secrets else masked(message)
    shown = "".join(character if character.isprintable() else "?" for character in message)
    if sys.stderr:  # or `print` would put it into the report
        print(f"logtui: {shown}", file=sys.stderr)
