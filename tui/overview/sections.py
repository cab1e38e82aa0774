"""The overview's sections, from the top down. One with nothing to say gives no rows."""

from logtui.tui.overview import cause, metrics, ranks, run
from logtui.tui.overview.items import Section

SECTIONS = (
    Section(run.items, opens_first=lambda query: query.is_run),
    Section(cause.items),
    Section(metrics.anomalies),
    Section(ranks.states),
    Section(ranks.network),
    Section(metrics.sparklines),
    Section(run.changes),
)
