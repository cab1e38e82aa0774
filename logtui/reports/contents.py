"""What the summary and the Markdown report both say, as lists under headings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logtui.diagnosis.endings import last_errors
from logtui.model.failure import Role
from logtui.model.status import Kind, Status, Verdict
from logtui.parsers.text.envelope import plain
from logtui.parsers.text.prefixes import body
from logtui.query import groups, wording
from logtui.query.cluster.facts import facts_of
from logtui.query.ending import why_unknown
from logtui.query.failures import describing, lint
from logtui.query.failures.reasons import (
    all_reasons,
    rivals_of,
    seen_before,
    seen_in_words,
    shared_in_words,
)
from logtui.query.query import Query
from logtui.query.runs import run_summary
from logtui.query.runs.setups import setup_of
from logtui.query.secrets.masking import Secrets
from logtui.query.times import timing

# More than this are not gathered by name: a list shows only its first few.
MAX_GATHERED = 10_000
# A log's last words are looked for beyond this many blank lines and rules.
BLANK_LINES = 20
# The headings that say nothing of what went wrong.
MINOR = ("Skipped", "Slowest")
_SPARKLINE = 16


class Item(NamedTuple):
    label: str  # our own words
    name: str  # from the log, as is `detail`
    detail: str = ""
    under: Sequence[str] = ()  # the names of its jobs
    line: int | None = None  # where `name` is from, if it may have been cut

    def masked(self, secrets: Secrets) -> "Item":
        name, detail = secrets.mask(self.name, self.line), secrets.mask(self.detail)
        return Item(self.label, name, detail, list(map(secrets.mask, self.under)))


class Section(NamedTuple):
    heading: str
    items: list[Item]
    total: int


def _first_of(heading: str, items: list[Item], most: int | None = None) -> Section:
    return Section(heading, items[:most], len(items))


def _one_row(heading: str, text: str) -> Section:
    """It is left out if the text is empty."""
    return _first_of(heading, [Item("", text)] if text else [])


class Head(NamedTuple):
    """What each text report begins with, masked."""

    title: str
    jobs: str  # "7 of 12 jobs failed · 3 reasons", for a run
    counts: list[tuple[Status, str]]
    notes: list[tuple[str, str]]  # each with its label


def head(query: Query, secrets: Secrets) -> Head:
    size, took = facts_of(query.log).size, run_summary.duration(query)
    facts = [size, wording.plural(len(query.log.lines), "line"), wording.span(took) if took else ""]
    notes = [("note", notice) for notice in (describing.config_notice(query), *query.notices)]
    notes.append(("filter", _filter(query)))
    return Head(
        plain(secrets.mask(query.log.inputs.title)),
        " · ".join(text for _, text in run_summary.headline(query)) if query.is_run else "",
        [*describing.totals(query), *((Status.NONE, fact) for fact in facts if fact)],
        [(label, plain(secrets.mask(text))) for label, text in notes if text],
    )


def _filter(query: Query) -> str:
    if (selection := query.selection) is None:
        return ""
    shown = [text for _, text in wording.tally(query.shown_counts())]
    shown.append(wording.plural(selection.shown, "line"))
    passing = f"{query.filter.describe()}: {', '.join(shown)}"
    text = passing if selection.groups.any() else query.why_empty()
    return wording.joined("; ", text, describing.hidden_cause(query))


def sections(query: Query, secrets: Secrets, most: int, most_minor: int) -> Iterator[Section]:
    """At most `most` failures and changes in a list, and `most_minor` of anything else."""
    changed, facts = _setup_changes(query), facts_of(query.log)
    is_cluster = any((facts.states, facts.to_exclude, facts.metrics, facts.network, query.attempts))
    found = [
        *(_run(query, most) if query.is_run else _failures(query, most)),
        *(_counted(heading, counts, most) for heading, counts in lint.counts(query).items()),
        *_no_verdict(query, secrets, most_minor),
        *(_cluster(query, most) if is_cluster else ()),
        _first_of("Clock", [Item("", note) for note in facts.clock_notes]),
        changed,
        *_differences(query, most),
        _tests(query, "Flaky", Status.FLAKY, most),
        _tests(query, "Unfinished", Status.UNFINISHED, most),
        *(_changes(query, most, most_minor) if query.baseline else ()),
        *([] if changed.items else [_setup(query)]),
        _counted("Skipped", describing.skip_reasons(query), most_minor),
        _slowest(query, most_minor),
    ]
    return (section for section in found if section.items)


def _run(query: Query, most: int) -> Iterator[Section]:
    first, rest = run_summary.leading_reasons(query)
    items = []
    for reason in [*first, *rest][:most]:
        names = [query.jobs[number].name for number in reason.jobs]
        size, shared = wording.plural(len(names), "job"), shared_in_words(query, reason)
        label = _label(size, shared, seen_in_words(query, reason), reason.like)
        items.append(Item(label, reason.first.message, under=names))
    yield Section("Reasons", items, len(first) + len(rest))
    for heading, members in run_summary.apart(query).items():
        if heading not in run_summary.UNREMARKABLE:
            yield _first_of(heading, [Item("", job.name) for job in members], most)


def _counted(heading: str, counts: list[tuple[str, int]], most: int) -> Section:
    return _first_of(heading, [Item(f"{count:,} ×", name) for name, count in counts], most)


def _setup_changes(query: Query) -> Section:
    items = [
        Item(f"{change.fact} {run_summary.extent(query, change)}".strip() + ":", change.in_words())
        for change in run_summary.setup_changes(query)
    ]
    return _first_of("Changed", items)


def _differences(query: Query, most: int) -> Iterator[Section]:
    changed = query.baseline.compare(query.log).by_heading() if query.baseline else {}
    for heading, found in changed.items():
        yield Section(heading, [Item("", each.in_words()) for each in found[:most]], len(found))


def _setup(query: Query) -> Section:
    """Of the job that the cause is in."""
    known = query.jobs and query.failures
    text = setup_of(query.tree, query.jobs[query.failures[0].job]).in_words() if known else ""
    return _one_row("Ran on", text)


def _no_verdict(query: Query, secrets: Secrets, most: int) -> Iterator[Section]:
    """With no failure to show, say what the log does hold, and how it ends."""
    tree = query.tree
    if query.verdict is not Verdict.UNKNOWN or query.selection is not None:
        return
    yield _first_of("Ending", [Item("", why) for why in why_unknown(tree)], most)
    errors, items = last_errors(tree), []
    for line, text, survived, count in errors[:most]:
        times = f"{count:,} ×" if count > 1 else ""
        label = _label(query.where(line), times, "survived" if survived else "")
        items.append(Item(label, text, line=line))
    yield Section("Errors", items, len(errors))
    last = range(max(len(tree.lines) - BLANK_LINES, 0), len(tree.lines))
    worded = [line for line in last if any(map(str.isalnum, body(tree.lines.text(line))))]
    yield _one_row("Last line", secrets.line(worded[-1]).strip() if worded else "")


def _label(*words: str) -> str:
    text = wording.joined(", ", *words)
    return text and f"{text}:"


def _failures(query: Query, most: int) -> Iterator[Section]:
    rivals = rivals_of(query, query.failures[0]) if query.failures else []
    reasons = [r for r in all_reasons(query) if r.first.role is not Role.WRAPPER]
    reasons = [reason for reason in reasons if reason.first not in rivals]
    causes = [reason for reason in reasons if reason.first.role is Role.CAUSE] or reasons[:1]
    if len(causes) == 1 and len(causes[0].failures) == 1 and not query.baseline:
        reasons.remove(causes[0])  # it has been shown in full
    items = []
    for reason in reasons[:most]:
        first = reason.first
        role = "" if first.role is Role.CAUSE else first.role.value
        before = seen_before(query, reason)
        # After this heading, "in the earlier run" would read as that run's failures.
        seen = (
            "not new" if before and before.runs == before.of == 1 else seen_in_words(query, reason)
        )
        test = query.test_of(first)
        if reason.size:
            items.append(Item(_label(role, reason.size, seen, reason.like), first.message))
        elif test is None:
            label = f"{_label(seen)} {role and f'{role} at'}".strip()
            items.append(Item(label, query.where(first.line), first.message))
        else:
            items.append(Item(_label(seen), groups.title(query.tree, test), first.message))
    yield Section("Failures", items, len(reasons))


def test_items(query: Query, tests: Sequence[int], most: int) -> tuple[list[Item], int]:
    """The first few, and how many there are once those of one name are gathered."""
    tree, items = query.tree, []
    gathered = run_summary.by_name(query, tests[:MAX_GATHERED])
    for members in gathered[:most]:
        test = members[0]
        names = run_summary.jobs_of(query, members) if query.is_run else []
        tried = f"{tree.attempts[test]} attempts" if test in tree.attempts else ""
        size = f"{len(names):,} jobs" if len(names) > 1 else tried
        label = _label(size, run_summary.test_seen(query, test))
        items.append(Item(label, tree.name(test), under=names))
    return items, len(gathered) + len(tests[MAX_GATHERED:])


def _tests(query: Query, heading: str, status: Status, most: int) -> Section:
    return Section(heading, *test_items(query, list(query.groups(Kind.TEST, status)), most))


def _changes(query: Query, most: int, most_minor: int) -> Iterator[Section]:
    from logtui.query.comparing.changes import Change, Changed, against

    by_label = {"": against(query, Kind.TEST), "step": against(query, Kind.STEP)}
    for what in Change:
        items = []
        for label, changes in by_label.items():
            alike: defaultdict[object, list[Changed]] = defaultdict(list)
            for each in changes[what]:  # in a run, one test's results in all its jobs go together
                alike[each.side.tree.name(each.group) if query.is_run else each].append(each)
            for (side, group, times), *others in sorted(alike.values(), key=len, reverse=True):
                size = f"{len(others) + 1:,} ×" if others else ""
                items.append(Item(wording.joined(" ", size, times, label), side.tree.name(group)))
        yield _first_of(what, items, most if what is Change.NEWLY_FAILING else most_minor)
    news = (what for what in Change if what is not Change.STILL_FAILING)
    if not any(changes[what] for what in news for changes in by_label.values()):
        yield Section("Changes", [Item("none in tests or steps", "")], 1)


def _slowest(query: Query, most: int) -> Section:
    def named(group: int) -> str:
        return wording.joined(" › ", query.job_name(group), groups.title(query.tree, group))

    items = [
        Item(f"{wording.exact_span(seconds)} {kind.name.lower()}", named(group))
        for kind, limit in ((Kind.STEP, most // 2), (Kind.FILE, most // 2), (Kind.TEST, most))
        for seconds, group in timing.slowest(query, kind, max(limit, 1))
        if seconds >= 1
    ]
    return _first_of("Slowest", items)


def _cluster(query: Query, most: int) -> Iterator[Section]:
    from logtui.query.cluster import phrases

    facts = facts_of(query.log)
    if query.attempts:
        tried = [
            Item(f"attempt {number} {phrases.attempt_course(each)}:", each.failure.message)
            for number, each in enumerate(query.attempts[:-1], 1)
            if each.failure
        ]
        items = [Item(phrases.restarts(query.attempts, query.tree.speakers), ""), *tried[-most:]]
        yield Section("Restarts", items, len(tried) + 1)
    odd = [Item("", query.where(each.line), each.message) for each in facts.anomalies]
    yield _first_of("Anomalies", odd, most)
    # One group that got nowhere in particular says no more than the count of ranks has.
    if any(group.step is not None for group in facts.states) or facts.states[1:]:
        states = []
        for group in phrases.telling(facts.states, most):
            blame = f" ({group.blame})" if group.blame else ""
            text = wording.joined(" · ", phrases.reached(group), *phrases.who(group).split("  "))
            label = f"{len(group.members):,} {group.state}{blame}:"
            states.append(Item(label, wording.shorten(text, 200)))
        yield Section("Ranks", states, len(facts.states))
    yield _one_row("Exclude", phrases.exclusion(facts.to_exclude))
    network = (f"⚠ {text}" if odd else text for text, _, odd in phrases.network(facts.network))
    yield _one_row("Network", " · ".join(network))
    metrics = []
    for each in phrases.leading(facts, min(most, 4)):
        course = wording.joined("  ", phrases.course(each), phrases.sparkline(each, _SPARKLINE))
        metrics.append(Item("", each.name, course))
    yield _first_of("Metrics", metrics)
