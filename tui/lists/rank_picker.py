"""The picker of ranks. Many ranks are listed by state, and ranks or hosts can be typed."""

import re
from collections.abc import Callable

from textual.strip import Strip

from logtui.model.speakers import NO_RANK
from logtui.query import wording
from logtui.query.cluster import phrases
from logtui.query.cluster.facts import known_facts
from logtui.query.cluster.hosts import OnHosts, ranks_by_host
from logtui.query.cluster.states import RankGroup
from logtui.query.filtering import choices
from logtui.query.filtering.choices import Choice
from logtui.query.filtering.filters import Filter, parse_ranks
from logtui.query.query import Query
from logtui.tui.drawing import cells, styles
from logtui.tui.lists.foldable import Entry
from logtui.tui.lists.pickers import Picker, counted

# This many fit on the screen one by one.
MAX_UNGROUPED = 16
_COMMANDS = "jklhgGaqr/"


class RankPicker(Picker[int | str]):
    hint = "Enter apply · Space pick several · type 0-3,7 or a host · a all · Esc close"
    indents_all = True

    def __init__(self, query: Query, wanted: Filter, apply: Callable[[Filter], None]) -> None:
        others = wanted.without(*(c for c in wanted.stack if isinstance(c, OnHosts)))
        found = choices.rank_choices(query)

        def chosen(ranks: frozenset[int | str]) -> None:
            if self._on_hosts:
                apply(others.plus(self._on_hosts)._replace(ranks=frozenset()))
            else:
                apply(others._replace(ranks=ranks))

        self._hosts = ranks_by_host(query.tree.speakers)
        self._on_hosts: OnHosts | None = None
        self._typed = self._problem = ""
        # The cursor starts on the first rank at fault, unless some are picked already.
        blamed = frozenset(choice.value for choice in found if choice.blame)
        super().__init__("Ranks", "r", _entries(query, found), wanted.ranks or blamed, chosen)
        self.picked = wanted.ranks

    def press(self, key: str) -> None:
        if key == "backspace":
            self._type(self._typed[:-1])
        elif len(key) == 1 and (self._typed or key not in _COMMANDS or self._begins_a_host(key)):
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
        label = " ranks " if _is_of_ranks(self._typed) else " hosts "
        typed = [(label, styles.BOLD), (self._typed, styles.PLAIN), (" ", styles.CARET)]
        there = wording.ranks(r for r in self.picked if isinstance(r, int))
        remark = there if self._on_hosts and self.picked else "", styles.DIM
        text, style = (self._problem, styles.RED) if self._problem else remark
        return cells.row([*typed, (f"  {text}", style)], width)

    def _begins_a_host(self, letter: str) -> bool:
        return len(self._hosts) > 1 and any(host.startswith(letter) for host in self._hosts)

    def _type(self, text: str) -> None:
        self._typed, self._problem, self._edited = text, "", bool(text)
        self.picked, self._on_hosts = frozenset(), None
        try:
            if _is_of_ranks(text):
                self.picked = frozenset(parse_ranks(text.rstrip(",-")) if text else ())
            else:
                self._pick_hosts(OnHosts(text))
        except ValueError as error:
            self._problem = str(error)
        self._go_to_picked(0)
        if self.entry.inner and not self._values(self.index) <= self.picked:
            self.set_open(bool(self._values(self.index) & self.picked))
            self._go_to_picked(self.index + 1)

    def _pick_hosts(self, wanted: OnHosts) -> None:
        if lacking := wanted.lacking(self._hosts):
            raise ValueError(lacking)
        self._on_hosts = wanted
        hosts = filter(wanted.has, self._hosts)
        self.picked = frozenset(rank for host in hosts for rank in self._hosts[host])


def _is_of_ranks(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9,-]*|(?:.*,)?(?:none|\S*:[0-9]*)(?:,.*)?", text))


def _entries(query: Query, found: list[Choice]) -> list[Entry]:
    speakers, states = query.tree.speakers, known_facts(query.log).states
    several = len(set(speakers.rank_hosts.values())) > 1
    has_processes = any(isinstance(choice.value, str) for choice in found[-2:])

    def single(choice: Choice) -> Entry:
        value = choice.value
        if value == NO_RANK:
            also = ("   with the processes above" if has_processes else "", styles.DIM)
            pieces = [*counted("no rank", styles.PLAIN, choice), also]
        elif isinstance(value, str):
            pieces = counted(value, styles.PLAIN, choice)
        else:
            host = speakers.rank_hosts.get(value, "") if several else ""
            pieces = counted(f"rank {value}  {host}".rstrip(), styles.of_rank(value), choice)
        return Entry(pieces, key=frozenset({value}))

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
        return Entry(pieces, inner=(lambda: inner) if inner else None, key=frozenset(members))

    groups = list(map(grouped, states))
    return [*groups, *singles.values()]  # those that are in no group
