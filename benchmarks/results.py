"""Collects measurements, and prints their medians and ratios as Markdown tables."""

from collections import defaultdict
from statistics import median, quantiles


class Results:
    def __init__(self, title: str, *references: str) -> None:
        self._title, self._references = title, references or ("lnav",)
        self._rows: defaultdict[str, dict[str, list[float]]] = defaultdict(dict)

    def add(self, measure: str, tool: str, value: float) -> None:
        self._rows[measure].setdefault(tool, []).append(value)

    def add_95th(self, measure: str, tool: str, seconds: list[float]) -> None:
        if len(seconds) > 1:
            self.add(measure, tool, 1000 * quantiles(seconds, n=20, method="inclusive")[-1])

    def print(self) -> None:
        tools = list(dict.fromkeys(tool for row in self._rows.values() for tool in row))
        ratios = [f"logtui / {reference}" for reference in self._references]
        print(f"\n| {' | '.join((self._title, *tools, *ratios))} |")
        print("|---" * (1 + len(tools) + len(ratios)) + "|")
        for measure, row in self._rows.items():
            middle = {tool: median(values) for tool, values in row.items()}
            cells = [_figure(middle[tool]) if tool in middle else "" for tool in tools]
            cells += (_ratio(middle.get("logtui"), middle.get(each)) for each in self._references)
            print(f"| {measure} | {' | '.join(cells)} |", flush=True)


def _ratio(own: float | None, other: float | None) -> str:
    return f"{own / other:.2f}" if own is not None and other else ""


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"
