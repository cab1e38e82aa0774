"""Collects measurements, and prints their medians and ratios as Markdown tables."""

from collections import defaultdict
from statistics import median, quantiles


class Results:
    def __init__(self, title: str, reference: str = "lnav") -> None:
        self._title, self._reference = title, reference
        self._rows: defaultdict[str, dict[str, list[float]]] = defaultdict(dict)

    def add(self, measure: str, tool: str, value: float) -> None:
        self._rows[measure].setdefault(tool, []).append(value)

    def add_95th(self, measure: str, tool: str, seconds: list[float]) -> None:
        if len(seconds) > 1:
            self.add(measure, tool, 1000 * quantiles(seconds, n=20, method="inclusive")[-1])

    def print(self) -> None:
        tools = list(dict.fromkeys(tool for row in self._rows.values() for tool in row))
        print(f"\n| {self._title} | {' | '.join(tools)} | logtui / {self._reference} |")
        print("|---" * (len(tools) + 2) + "|")
        for measure, row in self._rows.items():
            middle = {tool: median(values) for tool, values in row.items()}
            cells = [_figure(middle[tool]) if tool in middle else "" for tool in tools]
            comparable = "logtui" in middle and middle.get(self._reference)
            ratio = f"{middle['logtui'] / middle[self._reference]:.2f}" if comparable else ""
            print(f"| {measure} | {' | '.join(cells)} | {ratio} |", flush=True)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"
