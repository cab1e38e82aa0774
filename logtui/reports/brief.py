"""What the summary and the Markdown report both say, as lists under headings."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from logtui.model.failure import Role
from logtui.model.status import Kind, Status
from logtui.model.tree import ROOT
from logtui.query import digest, groups, timing, wording
from logtui.query.changes import against
from logtui.query.query import Query


class Item(NamedTuple):
    label: str  # our own words
    name: str  # from the log, as is `detail`
    detail: str = ""


class BriefPart(NamedTuple):
    heading: str
    items: list[Item]
    total: int


def counts_line(query: Query) -> list[tuple[Status, str]]:
    tree = query.tree
    took = groups.duration(tree, ROOT)
    facts = [wording.plural(len(tree.lines), "line"), *([wording.span(took)] if took else [])]
    return [*wording.tally(tree.counts(ROOT)), *((Status.NONE, fact) for fact in facts)]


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


def parts(query: Query, most: int, most_minor: int) -> Iterator[BriefPart]:
    """At most `most` failures and changes in a list, and `most_minor` of anything else."""
    found = [
        *_failures(query, most),
        _tests(query, "Flaky", Status.FLAKY, most),
        _tests(query, "Unfinished", Status.UNFINISHED, most),
        *(_changes(query, most, most_minor) if query.baseline else ()),
        _skips(query, most_minor),
        _slowest(query, most_minor),
    ]
    return (part for part in found if part.items)


def _failures(query: Query, most: int) -> Iterator[BriefPart]:
    reasons = [r for r in digest.reasons(query) if r.first.role is not Role.WRAPPER]
    if len(reasons) == 1 and len(reasons[0].failures) == 1:
        return  # the cause, which has been shown in full
    items = []
    for reason in reasons[:most]:
        first = reason.first
        role = "" if first.role is Role.CAUSE else f"{first.role}, "
        test = query.test_of(first)
        if reason.size:
            items.append(Item(f"{role}{reason.size}:", first.message))
        elif test is None:
            items.append(
                Item(role.replace(",", " at").strip(), query.where(first.line), first.message)
            )
        else:
            items.append(Item("", groups.title(query.tree, test), first.message))
    yield BriefPart("Failures", items, len(reasons))


def _tests(query: Query, heading: str, status: Status, most: int) -> BriefPart:
    tree = query.tree
    items = [
        Item(f"{tree.attempts[test]} attempts:" if test in tree.attempts else "", tree.name(test))
        for test in islice(query.groups(Kind.TEST, status), most)
    ]
    return BriefPart(heading, items, sum(map(len, query.ids(Kind.TEST, status))))


def _changes(query: Query, most: int, most_minor: int) -> Iterator[BriefPart]:
    (tests, old), (steps, _) = against(query, Kind.TEST), against(query, Kind.STEP)
    found = False
    for of_tests, of_steps in zip(tests.titled(), steps.titled(), strict=True):
        heading, items, total = of_tests[0], [], 0
        limit = most if of_tests[1] is tests.newly_failing else most_minor
        for changes, label, (_, ours, theirs) in ((tests, "", of_tests), (steps, "step", of_steps)):
            for group in ours[:limit]:
                times = changes.slowdown(query, group) if ours is changes.slower else ""
                items.append(Item(f"{times} {label}".strip(), query.tree.name(group)))
            items += (Item(label, old.tree.name(group)) for group in theirs[:limit])
            total += len(ours) + len(theirs)
        found |= total > 0 and of_tests[1] is not tests.still_failing
        yield BriefPart(heading, items[:limit], total)
    if not found:
        yield BriefPart("Changes", [Item("none in tests or steps", "")], 1)


def _skips(query: Query, most: int) -> BriefPart:
    reasons = digest.skip_reasons(query)
    return BriefPart(
        "Skipped", [Item(f"{n:,} ×", reason) for reason, n in reasons[:most]], len(reasons)
    )


def _slowest(query: Query, most: int) -> BriefPart:
    items = [
        Item(f"{wording.exact_span(seconds)} {kind.name.lower()}", groups.title(query.tree, group))
        for kind, limit in ((Kind.STEP, most // 2), (Kind.FILE, most // 2), (Kind.TEST, most))
        for seconds, group in timing.slowest(query, kind, max(limit, 1))
        if seconds >= 1
    ]
    return BriefPart("Slowest", items, len(items))
