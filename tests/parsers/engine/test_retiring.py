from logtui.model.status import Kind
from logtui.parsers.ranks import topology
from tests.support import fold, follow

LISTING = b"oak2:44:46 [0] NCCL INFO Channel 00/0 : 0 1\n" * 5 + b"loading\n" * 10


def test_a_parser_that_has_seen_enough_is_no_longer_scanned_for(monkeypatch):
    monkeypatch.setattr(topology, "MAX_LINES", 10)
    tree = fold(LISTING * 6).tree
    assert [tree.name(group) for group in tree.of_kind(Kind.ALIKE)].count(topology.NAME) == 2
    *_, log = follow([LISTING] * 6)
    assert len(log.folding.dispatchers[0].scope.peer(topology.Topology).lines.array) == 10
