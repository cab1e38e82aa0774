from concurrent.futures import ThreadPoolExecutor

import pytest

import logtui
from logtui.loading.log import Log
from logtui.model.lines import BLOCK_BYTES
from logtui.model.status import Kind, Verdict
from logtui.parsers.engine.rules import Parser, on
from logtui.parsers.engine.scope import MAX_DEPTH
from logtui.parsers.engine.setup import Format, Setup
from logtui.parsers.registry import FORMATS
from logtui.sources.base import Inputs
from tests.logs import pytest_run
from tests.support import SAMPLES, STRICT, Memory, catch_up, counts, facts, follow, load, statuses


class Brittle(Parser):
    @on("boom", "boom")
    def explode(self, line, match):
        raise RuntimeError("bad state")


class Nesting(Parser):
    @on("begin", "begin")
    def begin(self, line, match):
        self.scope.open(self, Kind.SECTION, "level", line.number)


def test_lines_longer_than_a_block_and_a_last_one_without_a_newline_are_whole():
    lines = ["a", "b" * (3 * BLOCK_BYTES), "", "c" * (2 * BLOCK_BYTES)]
    log = load("\n".join(lines).encode())
    assert list(log.lines.texts(0, 9)) == lines


def test_an_unterminated_line_is_read_provisionally_and_never_counted_twice():
    start = b"====== test session starts ======\ncollected 2 items\n\nt.py::test_a "
    seen = [
        (statuses(log), counts(log), len(log.lines))
        for log in follow([start, b"PASSED", b" [ 50%]\n"])
    ]
    assert seen == [
        ({"t.py::test_a": "unfinished"}, {"unfinished": 1}, 4),
        ({"t.py::test_a": "passed"}, {"passed": 1}, 4),
        ({"t.py::test_a": "passed"}, {"passed": 1}, 4),
    ]


def test_sources_that_grow_in_turns_keep_their_own_lines_and_numbers():
    runs = [pytest_run({"test_a": "FAILED", "test_b": "PASSED"}), pytest_run({"test_c": "PASSED"})]
    sources = [Memory(name="a.log"), Memory(name="b.log")]
    log = Log(Inputs("logs", sources), STRICT)
    for start in range(0, max(map(len, runs)), 37):
        for source, run in zip(sources, runs, strict=True):
            source.append(run[start : start + 37])
            catch_up(log)
    assert counts(log) == {"passed": 2, "failed": 1}
    for line in range(len(log.lines)):
        source, number = log.lines.locate(line)
        assert log.lines.raw(line) == runs[source].split(b"\n")[number - 1]
        assert (
            log.tree.name(log.tree.enclosing(log.tree.owner(line), Kind.SOURCE))
            == sources[source].name
        )


def test_a_parser_that_raises_is_named_and_the_others_go_on():
    data = b"boom\n" + pytest_run({"test_a": "PASSED"})
    formats = (Format(Brittle), *FORMATS)
    log = load(data, Setup(formats))
    assert counts(log) == {"passed": 1}
    assert list(log.broken) == ["Brittle"]
    assert "the Brittle parser failed" in log.notices[0]
    assert log.outcome.verdict is Verdict.UNKNOWN
    with pytest.raises(RuntimeError, match="bad state"):
        load(data, Setup(formats, safety_net=False))


def test_nesting_stops_at_its_limit_and_says_so():
    log = load(b"begin\n" * 500, Setup((Format(Nesting),), safety_net=False))
    assert max(len(list(log.tree.path(log.tree.owner(n)))) for n in range(500)) == MAX_DEPTH + 1
    assert log.notices == [
        f"groups nest more than {MAX_DEPTH} deep; deeper ones are shown side by side"
    ]


def test_a_dense_log_gives_the_same_tree_when_its_markers_are_assumed(monkeypatch):
    monkeypatch.setattr("logtui.loading.folding.MAX_BLOCKS_PER_CHUNK", 2)
    results = {f"test_{n}": "FAILED" if n % 997 == 0 else "PASSED" for n in range(12_000)}
    data = pytest_run(results) + b"plain output\n" * 30_000 + pytest_run({"test_last": "FAILED"})
    log, assumed = Log(Inputs("job.log", [Memory(data)]), STRICT), []
    log.poll()
    while not log.settled:
        log.step()
        assumed += [bool(each._scanner.assumed_bits) for each in log.folding.dispatchers.values()]
    assert any(assumed)
    assert not assumed[-1]
    assert facts(log) == facts(load(data, STRICT._replace(every_line=True)))


def test_more_speakers_than_fit_in_16_bits():
    log = load(b"".join(b"[rank%d]: ready\n" % rank for rank in range(70_000)))
    assert [log.tree.speakers.rank_of_line(n) for n in (0, 65_535, 69_999)] == [0, 65_535, 69_999]


def test_a_rank_beyond_the_limit_gets_a_notice():
    log = load(b"[rank999999]: a\n[rank1000000]: b\n")
    assert log.tree.speakers.ranks() == [999_999]
    assert log.notices == ["numbers above 999,999 are not read as ranks"]


def test_logs_are_read_from_several_threads_at_once():
    paths = list(map(str, SAMPLES)) * 4
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(logtui.read, paths))
    assert [log.failures for log in together] == [logtui.read(path).failures for path in paths]
