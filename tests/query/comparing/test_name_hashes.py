import pytest

from logtui.model.status import Kind
from logtui.query.comparing.baseline import Baseline
from logtui.query.comparing.changes import against, name_hashes
from logtui.query.query import Query
from tests.support import load


def session(results, stamp="", end="\n"):
    lines = ["=== test session starts ===", *(f"t.py::test_{result}" for result in results)]
    return load("".join(f"{stamp}{line}{end}" for line in lines).encode())


def passing(numbers):
    return [f"a[{number}] PASSED [0.1000s] [ 50%]" for number in numbers]


@pytest.mark.parametrize("stamp", ["", "2026-01-02T03:04:05.0000000Z ", "\x1b[0m"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_bulk_gives_what_each_name_would(stamp, end):
    tree = session(passing(range(4000)), stamp, end).tree
    tests = tree.of_kind(Kind.TEST)
    assert len(tests) == 4000
    assert name_hashes(tree, tests).tolist() == [hash(tree.name(t).encode()) for t in tests]


def test_so_it_does_among_other_lines():
    results = (row + "\nsaid" * 90 * (n % 20 == 0) for n, row in enumerate(passing(range(400))))
    tree = session(results).tree
    tests = tree.of_kind(Kind.TEST)
    assert tree.named_by_line(tests).sum() > 300
    assert name_hashes(tree, tests).tolist() == [hash(tree.name(t).encode()) for t in tests]


def test_changes_are_found_among_many_tests_that_did_not_change():
    old = session([*passing(range(3000)), "b FAILED [0.1000s] [ 50%]"])
    changed = ["a[7] FAILED [0.1000s] [ 50%]", "a[8] PASSED [3.0000s] [ 50%]"]
    same = passing([*range(7), *range(10, 3001)])
    new = session([*same[:99], *changed, *same[99:], "b PASSED [0.1000s] [ 50%]"])
    changes = against(Query(new, baseline=Baseline(old).load_for(new)), Kind.TEST)
    assert {
        what: [side.tree.name(group) for side, group, _ in changes[what]] for what in changes
    } == {
        "Newly failing": ["t.py::test_a[7]"],
        "Still failing": [],
        "Fixed": ["t.py::test_b"],
        "Not run": [],
        "Added": ["t.py::test_a[3000]"],
        "Removed": ["t.py::test_a[9]"],
        "Slower": ["t.py::test_a[8]"],
    }
