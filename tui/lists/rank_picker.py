"""The picker of ranks. Many ranks are listed by state, and ranks or hosts can be typed."""

import re
from collections.abc import Callable
from typing import NamedTuple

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
from logtui.tui.drawing.cells import Piece
from logtui.tui.lists.panel import Entry, Panel
from logtui.tui.lists.pickers import counted

Ranks = frozenset[int | str]

# This many fit on the screen one by one.
MAX_UNGROUPED = 16
_COMMANDS = "jklhgGaqr/"


class _Option(NamedTuple):
    ranks: Ranks
    pieces: list[Piece]
    blamed: bool = False
    inner: tuple["_Option", ...] = ()


class RankPicker(Panel):
    """Enter alone picks the entry under the cursor; Space picks several."""

    hint = "Enter apply · Space pick several · type 0-3,7 or a host · a all · Esc close"

    def __init__(self, query: Query, wanted: Filter, apply: Callable[[Filter], None]) -> None:
        self.picked = set(wanted.ranks)
        self._filter = wanted.without(*(c for c in wanted.stack if isinstance(c, OnHosts)))
        self._apply = apply
        self._hosts = ranks_by_host(query.tree.speakers)
        self._on_hosts: OnHosts | None = None
        self._typed = self._problem = ""
        self._edited = False
        self._options: dict[int, _Option] = {}  # by the identity of an entry's pieces
        options = _options(query)
        super().__init__("Ranks", list(map(self._entry, options)), "r")
        first = (o.ranks & wanted.ranks if wanted.ranks else o.blamed for o in options)
        self.index = next((index for index, found in enumerate(first) if found), 0)

    def entry(self, index: int) -> Entry:
        ranks = self._ranks(index)
        mark = "x" if ranks <= self.picked else " " if ranks.isdisjoint(self.picked) else "-"
        box = f"[{mark}] ", styles.DIM if mark == " " else styles.BOLD
        return self.entries[index]._replace(left=[box, *self.entries[index].left])

    def press(self, key: str) -> None:
        if key == "backspace":
            self._type(self._typed[:-1])
        elif len(key) == 1 and (self._typed or key not in _COMMANDS or self._begins_a_host(key)):
            self._type(self._typed + key)
        elif key == "space" and self.size:
            self._typed, self._problem, self._on_hosts, self._edited = "", "", None, True
            ranks = self._ranks(self.index)
            self.picked = self.picked - ranks if ranks <= self.picked else self.picked | ranks
            self.move(1)
        elif key == "a":
            self._choose(frozenset())
        elif key != "enter" or not self._problem:
            self._typed = self._problem = ""
            super().press(key)

    def paste(self, text: str) -> None:
        self._type(self._typed + text.strip())

    def activate(self) -> None:
        if self._on_hosts:
            self._filter = self._filter.plus(self._on_hosts)
            self._choose(frozenset())
        else:
            self._choose(frozenset(self.picked) if self._edited else self._ranks(self.index))

    def bottom_bar(self, width: int) -> Strip:
        if not self._typed:
            return super().bottom_bar(width)
        label = " ranks " if _is_of_ranks(self._typed) else " hosts "
        typed = [(label, styles.BOLD), (self._typed, styles.PLAIN), (" ", styles.CARET)]
        there = wording.ranks(r for r in self.picked if isinstance(r, int))
        remark = there * bool(self._on_hosts and self.picked), styles.DIM
        text, style = (self._problem, styles.RED) if self._problem else remark
        return cells.fit(cells.strip([*typed, (f"  {text}", style)]), width)

    def _entry(self, option: _Option) -> Entry:
        self._options[id(option.pieces)] = option
        inner = (lambda: list(map(self._entry, option.inner))) if option.inner else None
        return Entry(option.pieces, choose=self.activate, inner=inner)

    def _ranks(self, index: int) -> Ranks:
        return self._options[id(self.entries[index].left)].ranks

    def _choose(self, ranks: Ranks) -> None:
        self.closed = True
        self._apply(self._filter._replace(ranks=ranks))

    def _begins_a_host(self, letter: str) -> bool:
        return len(self._hosts) > 1 and any(host.startswith(letter) for host in self._hosts)

    def _type(self, text: str) -> None:
        self._typed, self._problem, self._edited = text, "", bool(text)
        self.picked, self._on_hosts = set(), None
        try:
            if _is_of_ranks(text):
                self.picked = set(parse_ranks(text.rstrip(",-"))) if text else set()
            else:
                self._pick_hosts(OnHosts(text))
        except ValueError as error:
            self._problem = str(error)
        self._go_to_picked(0)
        if (
            self.size
            and self.entries[self.index].inner
            and not self._ranks(self.index) <= self.picked
        ):
            self._set_open(not self._ranks(self.index).isdisjoint(self.picked))
            self._go_to_picked(self.index + 1)

    def _go_to_picked(self, start: int) -> None:
        having = (i for i in range(start, self.size) if not self.picked.isdisjoint(self._ranks(i)))
        self.index = next(having, self.index)

    def _pick_hosts(self, wanted: OnHosts) -> None:
        if lacking := wanted.lacking(self._hosts):
            raise ValueError(lacking)
        self._on_hosts = wanted
        self.picked = {
            rank for host in filter(wanted.has, self._hosts) for rank in self._hosts[host]
        }


def _is_of_ranks(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9,-]*|(?:.*,)?(?:none|\S*:[0-9]*)(?:,.*)?", text))


def _options(query: Query) -> list[_Option]:
    found = choices.rank_choices(query)
    speakers, states = query.tree.speakers, known_facts(query.log).states
    several = len(set(speakers.rank_hosts.values())) > 1
    has_processes = any(isinstance(choice.value, str) for choice in found[-2:])

    def single(choice: Choice) -> _Option:
        value = choice.value
        if value == NO_RANK:
            also = ("   with the processes above" * has_processes, styles.DIM)
            pieces = [*counted("no rank", styles.PLAIN, choice), also]
        elif isinstance(value, str):
            pieces = counted(value, styles.PLAIN, choice)
        else:
            host = speakers.rank_hosts.get(value, "") * several
            pieces = counted(f"rank {value}  {host}".rstrip(), styles.of_rank(value), choice)
        return _Option(frozenset({value}), pieces, bool(choice.blame))

    singles = {choice.value: single(choice) for choice in found}
    if len(found) <= MAX_UNGROUPED + 1 or not states:
        return list(singles.values())
    groups = [_grouped(group, singles) for group in states]
    grouped = {who for group in groups for who in group.ranks}
    return groups + [option for who, option in singles.items() if who not in grouped]


def _grouped(group: RankGroup, singles: dict[int | str, _Option]) -> _Option:
    inner = tuple(singles[each.who] for each in group.members if each.who in singles)
    blamed = any(option.blamed for option in inner)
    facts = "  ".join(filter(None, [phrases.who(group), phrases.reached(group)]))
    pieces = [
        (f"{len(group.members):>6,} {group.state:<12}", styles.CAUSE if blamed else styles.BOLD),
        (facts, styles.PLAIN),
        (f"   {group.blame}" * blamed, styles.CAUSE),
    ]
    return _Option(frozenset(each.who for each in group.members), pieces, blamed, inner)
