"""The pickers of statuses, backends and ranks."""

import re
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar, cast

from rich.style import Style
from textual.strip import Strip

from logtui.model.speakers import NO_RANK
from logtui.model.status import BAD, Status
from logtui.model.tree import ROOT
from logtui.query import wording
from logtui.query.cluster import phrases
from logtui.query.cluster.facts import known_facts
from logtui.query.cluster.states import RankGroup
from logtui.query.filtering import choices
from logtui.query.filtering.choices import Choice
from logtui.query.filtering.conditions import OnHosts
from logtui.query.filtering.filters import parse_ranks
from logtui.query.query import Query
from logtui.tui.document.document import Document
from logtui.tui.drawing import Piece, cells, styles
from logtui.tui.lists.entries import Entry
from logtui.tui.lists.panel import Panel

V = TypeVar("V")
_Apply = Callable[[frozenset[V]], None]
# This many fit on the screen one by one.
MAX_UNGROUPED = 16
_NOT_TYPED = "jklhgGaqr/"  # these letters are keys, unless a host begins with one


class Picker(Panel, Generic[V]):
    """Each entry's key is the set of values that it stands for. Space picks several entries."""

    hint = "Enter apply · Space pick several · / find · a all · Esc close"

    def __init__(
        self, title: str, entries: Iterable[Entry], picked: frozenset[V], apply: _Apply[V]
    ) -> None:
        """The title's first letter is the key that opens it."""
        super().__init__(title, entries, title[0].lower())
        self.picked, self._apply = picked, apply
        self._edited = False
        self._go_to_picked(0)

    def row(self, index: int) -> Entry:
        row, values = self.rows[index], self._values(index)
        box = "[x] " if values <= self.picked else "[-] " if values & self.picked else "[ ] "
        style = styles.BOLD if values & self.picked else styles.DIM
        return row._replace(left=[(box, style), *row.left])

    def press(self, key: str) -> None:
        if key == "space" and self.size:
            self._edited, values = True, self._values(self.index)
            self.picked = self.picked - values if values <= self.picked else self.picked | values
            self.move(1)
        elif key == "a":
            self.closed = True
            self._apply(frozenset())
        else:
            super().press(key)

    def activate(self) -> None:
        if self.size:
            self.closed = True
            self._apply(self.picked if self._edited else self._values(self.index))

    def _values(self, index: int) -> frozenset[V]:
        return cast(frozenset[V], self.rows[index].key)

    def _go_to_picked(self, start: int) -> None:
        having = (i for i in range(start, self.size) if self.picked & self._values(i))
        self.index = next(having, self.index)


def status_picker(document: Document) -> Panel:
    """`failed` stands for `error` and `crashed` too."""
    query, entries = document.query, []
    counts = query.tree.counts(ROOT)
    outside = sum(query.test_of(failure) is None for failure in query.all_failures)
    for status in wording.STATUS_ORDER:
        values = BAD if status is Status.FAILED else frozenset({status})
        count = sum(counts[value] for value in values)
        text = f"{status.label:<12}{wording.plural(count, 'test'):>16}"
        left: list[Piece] = [styles.STATUS[status], text]
        if status is Status.FAILED and outside:
            left.append((f"  and {wording.plural(outside, 'failure')} outside tests", styles.DIM))
        if count or status in (Status.FAILED, Status.PASSED):
            entries.append(Entry(left, key=frozenset({status})))

    def widened(statuses: frozenset[Status]) -> None:
        document.change_filter(statuses=statuses | BAD if Status.FAILED in statuses else statuses)

    picked = document.filter.statuses
    shown = picked - BAD | {Status.FAILED} if Status.FAILED in picked else picked
    return Picker("Statuses", entries, shown, widened)


def backend_picker(document: Document) -> Panel:
    found, picked = choices.backend_choices(document.query), document.filter.backends
    entries = (_counted(str(choice.value), styles.CYAN, choice) for choice in found)
    return Picker("Backends", entries, picked, lambda names: document.change_filter(backends=names))


def _counted(name: str, style: Style, choice: Choice, remark: str = "") -> Entry:
    left = [
        (f"{name:<18}", style),
        (f"{wording.plural(choice.lines, 'line'):>16}", styles.PLAIN),
        (f"   {wording.plural(choice.failures, 'failure')}" if choice.failures else "", styles.RED),
        (f"   {choice.blame}", styles.CAUSE),
        (remark, styles.DIM),
    ]
    return Entry(left, key=frozenset({choice.value}))


class RankPicker(Picker[int | str]):
    """Many ranks are listed by state, and ranks or hosts can be typed."""

    hint = "Enter apply · Space pick several · type 0-3,7 or a host · a all · Esc close"
    indents_all = True

    def __init__(self, document: Document) -> None:
        query, wanted = document.query, document.filter
        others = wanted.without(*(c for c in wanted.stack if isinstance(c, OnHosts)))
        found = choices.rank_choices(query)

        def chosen(ranks: frozenset[int | str]) -> None:
            if self._on_hosts:
                document.set_filter(others.plus(self._on_hosts)._replace(ranks=frozenset()))
            else:
                document.set_filter(others._replace(ranks=ranks))

        self._hosts = query.tree.speakers.ranks_by_host()
        self._on_hosts: OnHosts | None = None
        self._typed = self._problem = ""
        # The cursor starts on the first rank at fault, unless some are picked already.
        blamed = frozenset(choice.value for choice in found if choice.blame)
        super().__init__("Ranks", _rank_entries(query, found), wanted.ranks or blamed, chosen)
        self.picked = wanted.ranks

    def press(self, key: str) -> None:
        if key == "backspace":
            self._type(self._typed[:-1])
        elif len(key) == 1 and (self._typed or key not in _NOT_TYPED or self._begins_a_host(key)):
            self._type(self._typed + key)
        elif key != "enter" or not self._problem:
            self._typed = self._problem = ""
            if key in ("space", "a"):
                self._on_hosts = None
            super().press(key)

    def paste(self, text: str) -> None:
        self._type(self._typed + text.strip())

    def bottom_bar(self, width: int) -> Strip:
        if not self._typed:
            return super().bottom_bar(width)
        label = " ranks " if _is_of_ranks(self._typed) else " hosts ", styles.BOLD
        there = wording.ranks(r for r in self.picked if isinstance(r, int))
        remark = there if self._on_hosts and self.picked else "", styles.DIM
        said = (self._problem, styles.RED) if self._problem else remark
        return cells.row([label, self._typed, (" ", styles.CARET), "  ", said], width)

    def _begins_a_host(self, letter: str) -> bool:
        return len(self._hosts) > 1 and any(host.startswith(letter) for host in self._hosts)

    def _type(self, text: str) -> None:
        self._typed, self._problem, self._edited = text, "", bool(text)
        self.picked, self._on_hosts = frozenset(), None
        try:
            if _is_of_ranks(text):
                self.picked = frozenset(parse_ranks(text.rstrip(",-")) if text else ())
            elif lacking := (wanted := OnHosts(text)).lacking(self._hosts):
                self._problem = lacking
            else:
                self._on_hosts, hosts = wanted, filter(wanted.has, self._hosts)
                self.picked = frozenset(rank for host in hosts for rank in self._hosts[host])
        except ValueError as error:
            self._problem = str(error)
        self._go_to_picked(0)
        if self.entry.inner and not self._values(self.index) <= self.picked:
            self.set_open(bool(self._values(self.index) & self.picked))
            self._go_to_picked(self.index + 1)


def _is_of_ranks(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9,-]*|(?:.*,)?(?:none|\S*:[0-9]*)(?:,.*)?", text))


def _rank_entries(query: Query, found: list[Choice]) -> list[Entry]:
    speakers, states = query.tree.speakers, known_facts(query.log).states
    several = len(set(speakers.rank_hosts.values())) > 1
    has_processes = any(isinstance(choice.value, str) for choice in found[-2:])

    def single(choice: Choice) -> Entry:
        value = choice.value
        if value == NO_RANK:
            also = "   with the processes above" if has_processes else ""
            return _counted("no rank", styles.PLAIN, choice, also)
        if isinstance(value, str):
            return _counted(value, styles.PLAIN, choice)
        host = speakers.rank_hosts.get(value, "") if several else ""
        return _counted(f"rank {value}  {host}".rstrip(), styles.of_rank(value), choice)

    singles = {choice.value: single(choice) for choice in found}
    if len(found) <= MAX_UNGROUPED + 1 or not states:
        return list(singles.values())
    blamed = {choice.value for choice in found if choice.blame}

    def grouped(group: RankGroup) -> Entry:
        members = [each.who for each in group.members]
        at_fault = not blamed.isdisjoint(members)
        state = f"{len(members):>6,} {group.state:<12}"
        pieces = [
            (state, styles.CAUSE if at_fault else styles.BOLD),
            ("  ".join(filter(None, [phrases.who(group), phrases.reached(group)])), styles.PLAIN),
            (f"   {group.blame}" if at_fault else "", styles.CAUSE),
        ]
        inner = [singles.pop(who) for who in members if who in singles]
        return Entry(pieces, inner=inner, key=frozenset(members))

    groups = list(map(grouped, states))
    return [*groups, *singles.values()]  # those that are in no group
