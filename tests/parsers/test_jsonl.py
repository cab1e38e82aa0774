import json

import pytest

from logtui.model.speakers import BACKENDS
from logtui.parsers.jsonl import pretty
from logtui.parsers.text.envelope import clean, coloured, envelope
from logtui.parsers.text.json_rows import MAX_RECORD
from tests.logs import pytest_run
from tests.support import causes, fold, load, outline, statuses

STAMP = "2026-01-02T03:04:05.123456789Z"


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        ('{"time": "03:04:05", "level": "info", "msg": "ready"}', "03:04:05 INFO ready"),
        ('{"message": "step", "loss": NaN, "lr": -Infinity}', "step  loss=NaN lr=-Infinity"),
        ('{"step": 3, "tag": "a b", "ok": true, "x": {"y": [1]}}', 'step=3 tag="a b" ok=true x={"y":[1]}'),
        ('{"level":50,"time":1767323045123,"msg":"lost"}', "2026-01-02T03:04:05.123Z ERROR lost"),
        ('{"time": 12.5, "level": 3}', "time=12.5 level=3"),
        (r'{"msg": "one\ntwo\r\n", "e": "a\rb"}', "one ⏎ two  e=a ⏎ b"),
        (r'{"msg": "\u001b]0;title\u0007\u001bc\ud800ok"}', "?ok"),
        (STAMP + ' {"msg": "behind a timestamp"}', "behind a timestamp"),
        (r'{"log":"\u001b[31ma \u003c b\r\n","stream":"stderr","time":"x"}', "a < b"),
        (r'{"log":"{\"msg\":\"inner\"}\n","stream":"stdout"}', "inner"),
        (STAMP + " stdout F from a pod", "from a pod"),
        ('2026-01-02T11:04:05.1+08:00 stderr P {"msg": "from a pod"}', "from a pod"),
        (STAMP + " stdout F", ""),
        ('\ufeff{"msg": "first line"}', "first line"),
    ],
)  # fmt: skip
def test_a_record_is_one_row(raw, shown):
    assert clean(raw.encode()) == shown


@pytest.mark.parametrize(
    "raw",
    [
        '{"msg": "cut sho',
        '{"a": 1} and more',
        "{}",
        "{'python': 1}",
        '{"a":' * 5000 + "1" + "}" * 5000,
        '{"a": NaN, "b": ' + "1" * 5000 + "}",
        '{"a": "' + "x" * MAX_RECORD + '"}',
    ],
    ids=lambda raw: raw[:20],
)
def test_anything_else_is_text(raw):
    assert clean(raw.encode()) == raw
    assert pretty(raw.encode()) is None


def test_the_level_is_coloured():
    assert coloured(b'{"level": "error", "msg": "x"}') == "\x1b[31mERROR\x1b[0m x"


def test_the_whole_record_is_indented_and_safe():
    raw = STAMP.encode() + rb' {"msg": "\u001b\u009b\u202e", "loss": NaN}'
    assert pretty(raw) == '{\n  "msg": "\\u001b",\n  "loss": NaN\n}'
    assert pretty(b'said {"a": 1}') is None


def test_ranks_and_backends_among_plain_text():
    log = fold("""
        starting rank 7
        {"rank": 0, "backend": "NCCL", "msg": "ready"}
        {"rank": "1", "local_rank": 5, "backend": "redis", "loss": NaN}
        {"msg": "hi", "extra": {"rank": 2}}
        {"hits": [{"rank": 9}], "rank": true}
        config: {"rank": 8}
    """)
    speakers = log.tree.speakers
    assert [speakers.rank_of_line(line) for line in range(1, 6)] == [0, 1, 2, -1, -1]
    assert speakers.library_of_line.array[1:3].tolist() == [BACKENDS.index("nccl") + 1, 0]


def test_an_error_that_a_rank_ends_on_is_the_failure():
    others = '{"rank": 0, "msg": "waiting"}\n' * 9
    log = fold('{"level": "error", "rank": 3, "msg": "bad shard"}\n' + others)
    assert causes(log) == [(1, "ERROR bad shard  rank=3")]
    assert log.outcome.failures[0].ranks == (3,)


@pytest.mark.parametrize(("level", "verdict"), [("ERROR", "unknown"), ("CRITICAL", "failed")])
def test_a_program_can_carry_on_after_an_error(level, verdict):
    log = fold(f'{{"levelname": "{level}", "message": "no reply"}}\n' + '{"msg": "served"}\n' * 9)
    assert log.outcome.verdict == verdict


def test_a_failed_status_is_an_error():
    assert causes(fold('{"job": "export", "status": "failed"}\n')) == [
        (1, "job=export status=failed")
    ]


def test_records_of_tests():
    log = fold("""
        {"nodeid": "a.py::save", "when": "setup", "outcome": "passed", "duration": 0.5}
        {"nodeid": "a.py::save", "when": "call", "outcome": "failed", "duration": 1}
        {"nodeid": "a.py::save", "when": "teardown", "outcome": "passed"}
        {"test": "load", "status": "SKIP"}
    """)
    assert statuses(log) == {"a.py::save": "failed", "load": "skipped"}
    assert log.tree.duration(log.tree.owner(0)) == 1.5
    assert [line for line, _ in causes(log)] == [2]


def docker(line):
    text = json.dumps(
        {"log": line + "\n", "stream": "stdout", "time": STAMP},
        ensure_ascii=False,
        separators=(",", ":"),
    )
    return text.replace("<", r"\u003c").replace(">", r"\u003e").replace("&", r"\u0026")


def kubernetes(line):
    return f"{STAMP} stdout F {line}"


@pytest.mark.parametrize("wrap", [docker, kubernetes])
def test_containers_are_unwrapped(wrap):
    lines = ["##[group]Run make", "##[endgroup]", '{"level": "fatal", "rank": 2, "msg": "full"}']
    log = fold("".join(f"{wrap(line)}\n" for line in lines))
    assert outline(log) == outline(fold("\n".join(lines) + "\n"))
    assert causes(log)[0] == (3, "FATAL full  rank=2")
    assert log.tree.speakers.ranks() == [2]
    assert envelope(log.lines.raw(0)).time == pytest.approx(1767323045.123)


def test_a_huge_record_is_read_and_one_past_the_limit_is_no_pass(monkeypatch):
    record = b'{"level": "fatal", "msg": "no tiles", "dump": "%s"}\n' % (b"x" * 2_000_000)
    green = pytest_run({"test_a": "PASSED"})
    assert "no tiles" in causes(load(record))[0][1]
    for module in ("jsonl", "text.json_rows"):
        monkeypatch.setattr(f"logtui.parsers.{module}.MAX_RECORD", 1000)
    log = load(record + green)
    assert log.outcome.verdict != "passed"
    assert "was not read" in log.notices[0]


@pytest.mark.parametrize(
    "fields", ['"level": "error", "error": "quota exceeded"', '"error": {"why": "quota exceeded"}']
)
def test_a_huge_record_begins_with_its_reason(fields):
    log = fold(f'uploading\n{{"data": {list(range(9000))}, {fields}}}\n')
    assert log.outcome.failures[0].line == 1
    assert "quota exceeded" in log.lines.text(1)[:60]
