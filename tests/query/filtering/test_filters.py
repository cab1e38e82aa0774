import pytest

from logtui.model.status import BAD, Kind
from logtui.query.filtering import choices
from logtui.query.filtering.conditions import Matching
from logtui.query.filtering.filters import Filter, parse_backends, parse_ranks, parse_statuses
from logtui.query.filtering.pattern import Pattern
from logtui.query.query import Query
from logtui.reports import lines
from tests.logs import RANKED, RED_JOB
from tests.support import PROJECT, load


def shown(log, **parts):
    return "".join(lines.render(Query(load(log), Filter(**parts)))).splitlines()


def test_typed_lists_are_read():
    assert parse_ranks("0-2, 7,none,oak:41") == {0, 1, 2, 7, -1, "oak:41"}
    assert parse_statuses("Failed") == BAD
    assert Filter(BAD, parse_ranks("0-3,7,none")).describe() == "failed · rank 0-3,7,none"


@pytest.mark.parametrize("text", ["", "3-1", "x", "-1", "0-99999999999", "٣"])
def test_a_bad_rank_list_is_refused(text):
    with pytest.raises(ValueError, match=r"rank|range"):
        parse_ranks(text)


def test_a_status_keeps_all_that_its_tests_gathered():
    lines = shown(RED_JOB, statuses=parse_statuses("failed"))
    assert "E       KeyError: 'price'" in lines
    assert "FAILED tests/test_cart.py::test_total - assert 14 == 17" in lines
    assert not [line for line in lines if "PASSED" in line or "Collecting" in line]


def test_failed_keeps_a_failure_outside_any_test():
    assert "[rank1]: ValueError: loss is NaN" in shown(RANKED, statuses=BAD)


def test_ranks_processes_and_no_rank():
    assert shown(RANKED, ranks=parse_ranks("0,2")) == [
        "[rank0]: step 1",
        "[rank2]: step 1",
        "[rank0]: step 2",
    ]
    assert shown(RANKED, ranks=parse_ranks("oak:41")) == [
        "oak:41:41 [0] NCCL INFO Bootstrap : Using eth0"
    ]
    assert shown(RANKED, ranks=parse_ranks("none"))[0] == "launching 3 workers"


def test_filters_combine_with_and():
    assert shown(RANKED, ranks=frozenset({0}), stack=(Matching(Pattern("step 2")),)) == [
        "[rank0]: step 2"
    ]


def test_nccl_includes_rccl_but_not_the_reverse():
    rccl = b"RCCL version 2.18.3+hip6.0\noak:41:41 [0] NCCL INFO Using network Socket\nother\n"
    assert "oak:41:41 [0] NCCL INFO Using network Socket" in shown(
        rccl, backends=parse_backends("nccl")
    )
    assert shown(RANKED, backends=parse_backends("rccl")) == []


def test_a_backend_keeps_its_runs_whole():
    log = load((PROJECT / "sample_logs" / "pytorch-failing.log").read_bytes())
    query = Query(log, Filter(backends=frozenset({"gloo"})))
    runs = [file for file in query.groups(Kind.FILE) if log.tree.name(file).endswith("spawn")]
    assert [log.tree.backends[file] for file in runs] == ["gloo", "gloo"]


def test_an_empty_result_explains_itself():
    log = load(RANKED)
    assert (
        Query(log, Filter(backends=frozenset({"gloo"}))).why_empty()
        == "no gloo run in this log; it has nccl"
    )
    assert (
        Query(log, Filter(ranks=frozenset({9}))).why_empty()
        == "no rank 9 in this log; it has ranks 0-2"
    )


def test_the_pickers_count_lines_and_failures():
    query = Query(load(RANKED))
    found = [tuple(choice) for choice in choices.rank_choices(query)]
    assert found == [
        (0, 2, 0, ""),
        (1, 5, 1, "at fault"),
        (2, 1, 0, ""),
        ("oak:41", 1, 0, ""),
        (-1, 2, 0, ""),
    ]
    assert [tuple(choice) for choice in choices.backend_choices(query)] == [("nccl", 1, 0, "")]
