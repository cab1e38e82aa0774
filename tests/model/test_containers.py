"""Every way of changing a journalled container is withdrawn by a rollback."""

import copy
import operator

import pytest

from logtui.model.containers import JournalDict, JournalList
from logtui.model.journal import Journal
from tests.support import load

DICT_CHANGES = [
    *(("__setitem__", key, 9) for key in "az"),
    *(("__delitem__", "a"), ("pop", "a"), ("popitem",), ("clear",), ("setdefault", "z", 9)),
    *((name, {"a": 5, "z": 6}) for name in ("update", "__ior__")),
]
LIST_CHANGES = [
    *(("append", 9), ("extend", [8, 9]), ("__iadd__", [9]), ("__imul__", 2), ("insert", 0, 9)),
    *(("__setitem__", 0, 9), ("__setitem__", slice(1, None), []), ("__delitem__", 0)),
    *(("pop",), ("remove", 3), ("clear",), ("reverse",), ("sort",)),
]


@pytest.mark.parametrize(
    ("kind", "content", "change"),
    [
        *((JournalDict, {"a": 1, "b": 2}, change) for change in DICT_CHANGES),
        *((JournalList, [3, 1, 2], change) for change in LIST_CHANGES),
    ],
)
def test_a_change_is_made_and_withdrawn(kind, content, change):
    journal, plain = Journal(), copy.copy(content)
    container = kind(journal, content)
    with journal.layer() as layer:
        for changed in (container, plain):
            operator.methodcaller(*change)(changed)
    assert container == plain != content
    assert copy.deepcopy(container) is container
    journal.rollback(layer)
    assert container == content and list(container) == list(content)


def test_a_plain_assignment_to_the_tree_does_not_outlive_a_rollback():
    tree = load(b"one line\n").tree
    assert [name for name, value in vars(tree).items() if type(value) in (dict, list)] == []
    with tree.provisional() as layer:
        tree.reruns[1] = "make again"
    tree.journal.rollback(layer)
    assert tree.reruns == {}
