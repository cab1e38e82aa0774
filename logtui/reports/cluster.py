"""What the summary and the Markdown report say of a distributed job."""

from collections.abc import Iterator

from logtui.query import wording
from logtui.query.cluster import phrases, restarts
from logtui.query.cluster.facts import facts_of
from logtui.query.cluster.hosts import exclusion
from logtui.query.cluster.states import RankGroup
from logtui.query.query import Query
from logtui.reports.sections import Item, Section, first_of, one_row

_SPARKLINE = 16


def sections(query: Query, most: int) -> Iterator[Section]:
    facts = facts_of(query.log)
    if attempts := restarts.attempts(query):
        tried = [
            Item(f"attempt {number} {restarts.course(each)}:", each.failure.message)
            for number, each in enumerate(attempts[:-1], 1)
            if each.failure
        ]
        items = [Item(restarts.in_words(query), ""), *tried[-most:]]
        yield Section("Restarts", items, len(tried) + 1)
    odd = [Item("", query.where(each.line), each.message) for each in facts.anomalies]
    yield first_of("Anomalies", odd, most)
    # One group that got nowhere in particular says no more than the count of ranks has.
    if any(group.step is not None for group in facts.states) or facts.states[1:]:
        states = list(map(_state, phrases.telling(facts.states, most)))
        yield Section("Ranks", states, len(facts.states))
    yield one_row("Exclude", exclusion(facts.to_exclude))
    network = (f"⚠ {text}" if odd else text for text, _, odd in phrases.network(facts.network))
    yield one_row("Network", " · ".join(network))
    metrics = [
        Item(
            "", each.name, f"{phrases.course(each)}  {phrases.sparkline(each, _SPARKLINE)}".rstrip()
        )
        for each in phrases.leading(facts, min(most, 4))
    ]
    yield first_of("Metrics", metrics)
    yield first_of("Clock", [Item("", note) for note in facts.clock_notes])


def _state(group: RankGroup) -> Item:
    label = f"{len(group.members):,} {group.state}" + (f" ({group.blame})" if group.blame else "")
    facts = " · ".join(filter(None, [phrases.reached(group), *phrases.who(group).split("  ")]))
    return Item(f"{label}:", wording.shorten(facts, 200))
