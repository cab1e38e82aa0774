"""What the summary and the Markdown report both say, as lists under headings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from logtui.diagnosis.leads import last_errors
from logtui.model.failure import Role
from logtui.model.status import Kind, Status, Verdict
from logtui.parsers.text.prefixes import body
from logtui.query import groups, wording
from logtui.query.cluster.facts import facts_of
from logtui.query.comparing import history
from logtui.query.comparing.changes import Change, Changed, against
from logtui.query.failures import digest, lint
from logtui.query.query import Query
from logtui.query.runs import run_digest
from logtui.query.runs.setups import setup_of
from logtui.query.secrets.masking import Secrets
from logtui.query.times import timing
from logtui.reports import cluster
from logtui.reports.parts import BriefPart, Item

# More than this are not gathered by name: a list shows only its first few.
MAX_GATHERED = 10_000
# A log's last words are looked for beyond this many blank lines and rules.
BLANK_LINES = 20
# The headings that say nothing of what went wrong.
MINOR = ("Skipped", "Slowest")


def counts_line(query: Query) -> list[tuple[Status, str]]:
    tree = query.tree
    size = facts_of(query.log).size
    took = run_digest.duration(query)
    facts = [
        *[size] * bool(size),
        wording.plural(len(tree.lines), "line"),
        *([wording.span(took)] if took else []),
    ]
    return [*digest.totals(query), *((Status.NONE, fact) for fact in facts)]


def filter_line(query: Query) -> str:
    selection = query.selection
    if selection is None:
        return ""
    shown = [text for _, text in wording.tally(query.shown_counts())]
    shown.append(wording.plural(selection.shown, "line"))
    text = (
        f"{query.filter.describe()}: {', '.join(shown)}"
        if selection.groups.any()
        else query.why_empty()
    )
    return "; ".join(filter(None, [text, digest.hidden_cause(query)]))


def notices(query: Query, secrets: Secrets) -> list[str]:
    config = query.log.setup.config_file
    used = [f"read with the configuration {config}"] if config else []
    return [*used, *map(secrets.mask, query.notices)]


def parts(query: Query, secrets: Secrets, most: int, most_minor: int) -> Iterator[BriefPart]:
    """At most `most` failures and changes in a list, and `most_minor` of anything else."""
    changed = _setup_changes(query)
    found = [
        *(_run(query, most) if query.is_run else _failures(query, most)),
        *_lint(query, most),
        *_no_verdict(query, secrets, most_minor),
        *cluster.parts(query, most),
        changed,
        _tests(query, "Flaky", Status.FLAKY, most),
        _tests(query, "Unfinished", Status.UNFINISHED, most),
        *(_changes(query, most, most_minor) if query.baseline else ()),
        *([] if changed.items else [_setup(query)]),
        _skips(query, most_minor),
        _slowest(query, most_minor),
    ]
    return (part for part in found if part.items)


def _run(query: Query, most: int) -> Iterator[BriefPart]:
    first, rest = run_digest.leading(run_digest.reasons(query))
    reasons, items = first + rest, []
    for alike, failed, shared, seen in reasons[:most]:
        label = _label(
            wording.plural(len(failed), "job"), shared, seen, "like" if alike.varies else ""
        )
        items.append(Item(label, alike.first.message, under=[job.name for job in failed]))
    yield BriefPart("Reasons", items, len(reasons))
    for heading, members in run_digest.apart(query).items():
        if heading not in run_digest.UNREMARKABLE:
            yield BriefPart(heading, [Item("", job.name) for job in members[:most]], len(members))


def _lint(query: Query, most: int) -> Iterator[BriefPart]:
    for heading, counts in zip(("By rule", "By file"), lint.by_rule_and_file(query), strict=True):
        items = [Item(f"{count:,} ×", name) for name, count in counts[:most]]
        yield BriefPart(heading, items, len(counts))


def _setup_changes(query: Query) -> BriefPart:
    items = [
        Item(
            " ".join([change.fact, run_digest.extent(query, change)]).strip() + ":",
            change.in_words(),
        )
        for change in run_digest.setup_changes(query)
    ]
    return BriefPart("Changed", items, len(items))


def _setup(query: Query) -> BriefPart:
    """Of the job that the cause is in."""
    known = query.jobs and query.failures
    text = setup_of(query.tree, query.jobs[query.failures[0].job]).in_words() if known else ""
    return BriefPart("Ran on", [Item("", text)] * bool(text), 1)


def _no_verdict(query: Query, secrets: Secrets, most: int) -> Iterator[BriefPart]:
    """With no failure to show, say what the log does hold, and how it ends."""
    tree = query.tree
    if query.verdict is not Verdict.UNKNOWN or query.selection is not None:
        return
    doubts = [why for group, why in tree.doubts.items() if tree.in_doubt(group)]
    endings = [Item("", why) for why in doubts or ["nothing says whether the job passed or failed"]]
    yield BriefPart("Ending", endings[:most], len(endings))
    leads, items = last_errors(tree), []
    for line, text, survived, count in leads[:most]:
        label = _label(query.where(line), f"{count:,} ×" * (count > 1), "survived" * survived)
        items.append(Item(label, text, line=line))
    yield BriefPart("Errors", items, len(leads))
    last = range(max(len(tree.lines) - BLANK_LINES, 0), len(tree.lines))
    worded = [line for line in last if any(map(str.isalnum, body(tree.lines.text(line))))]
    yield BriefPart("Last line", [Item("", secrets.line(line).strip()) for line in worded[-1:]], 1)


def _label(*words: str) -> str:
    text = ", ".join(filter(None, words))
    return text and f"{text}:"


def _failures(query: Query, most: int) -> Iterator[BriefPart]:
    rivals = digest.rivals(query, query.failures[0]) if query.failures else []
    reasons = [r for r in digest.reasons(query) if r.first.role is not Role.WRAPPER]
    reasons = [reason for reason in reasons if reason.first not in rivals]
    if len(reasons) == 1 and len(reasons[0].failures) == 1 and not query.baseline:
        return  # the cause, which has been shown in full
    items = []
    for reason in reasons[:most]:
        first = reason.first
        role = "" if first.role is Role.CAUSE else first.role.value
        before = digest.seen_before(query, reason)
        # After this heading, "in the earlier run" would read as that run's failures.
        seen = "not new" if before and before.runs == before.of == 1 else history.in_words(before)
        test = query.test_of(first)
        if reason.size:
            items.append(
                Item(
                    _label(role, reason.size, seen, "like" if reason.varies else ""), first.message
                )
            )
        elif test is None:
            label = f"{_label(seen)} {role and f'{role} at'}".strip()
            items.append(Item(label, query.where(first.line), first.message))
        else:
            items.append(Item(_label(seen), groups.title(query.tree, test), first.message))
    yield BriefPart("Failures", items, len(reasons))


def test_items(query: Query, tests: Sequence[int], most: int) -> tuple[list[Item], int]:
    """The first few, and how many there are once those of one name are gathered."""
    tree, items = query.tree, []
    gathered = run_digest.by_name(query, tests[:MAX_GATHERED])
    for members in gathered[:most]:
        test = members[0]
        names = run_digest.jobs_of(query, members) if query.is_run else []
        tried = f"{tree.attempts[test]} attempts" if test in tree.attempts else ""
        size = f"{len(names):,} jobs" if len(names) > 1 else tried
        items.append(
            Item(_label(size, run_digest.test_seen(query, test)), tree.name(test), "", names)
        )
    return items, len(gathered) + len(tests[MAX_GATHERED:])


def _tests(query: Query, heading: str, status: Status, most: int) -> BriefPart:
    return BriefPart(heading, *test_items(query, list(query.groups(Kind.TEST, status)), most))


def _changes(query: Query, most: int, most_minor: int) -> Iterator[BriefPart]:
    by_label = {"": against(query, Kind.TEST), "step": against(query, Kind.STEP)}
    for what in Change:
        items = []
        for label, changes in by_label.items():
            alike: defaultdict[object, list[Changed]] = defaultdict(list)
            for each in changes[what]:  # in a run, one test's results in all its jobs go together
                alike[each.side.tree.name(each.group) if query.is_run else each].append(each)
            for (side, group), *others in sorted(alike.values(), key=len, reverse=True):
                size = f"{len(others) + 1:,} ×" if others else ""
                times = changes.slowdowns[group] if what is Change.SLOWER else ""
                words = " ".join(filter(None, [size, times, label]))
                items.append(Item(words, side.tree.name(group)))
        limit = most if what is Change.NEWLY_FAILING else most_minor
        yield BriefPart(what, items[:limit], len(items))
    news = (what for what in Change if what is not Change.STILL_FAILING)
    if not any(changes[what] for what in news for changes in by_label.values()):
        yield BriefPart("Changes", [Item("none in tests or steps", "")], 1)


def _skips(query: Query, most: int) -> BriefPart:
    reasons = digest.skip_reasons(query)
    return BriefPart(
        "Skipped", [Item(f"{n:,} ×", reason) for reason, n in reasons[:most]], len(reasons)
    )


def _slowest(query: Query, most: int) -> BriefPart:
    def named(group: int) -> str:
        job = query.job_of(group) if query.is_run else None
        return (f"{job.name} › " if job else "") + groups.title(query.tree, group)

    items = [
        Item(f"{wording.exact_span(seconds)} {kind.name.lower()}", named(group))
        for kind, limit in ((Kind.STEP, most // 2), (Kind.FILE, most // 2), (Kind.TEST, most))
        for seconds, group in timing.slowest(query, kind, max(limit, 1))
        if seconds >= 1
    ]
    return BriefPart("Slowest", items, len(items))
