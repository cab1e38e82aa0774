import json
import random
import re

import pytest

from logtui.parsers.engine.chunk import Chunk
from logtui.parsers.ranks import roster
from logtui.parsers.ranks.label_counts import Labels
from logtui.parsers.ranks.prefix_columns import PREFIX, cut_prefixes, said
from logtui.parsers.text.envelope import clean
from logtui.parsers.text.prefixes import CLOCK, MAX_RANK, NAMED_STACK, SIGNATURE, body
from logtui.parsers.text.tags import Tag, read_tag
from tests.ranked import libraries, who
from tests.support import fold, load

RANKED = [
    "[rank3]: ",
    "[rank3]:W0412 09:15:02.118000 4411 torch/_dynamo/utils.py:88] ",
    "[rank3]:[E412 09:15:02.734100215 ProcessGroupNCCL.cpp:632] ",
    "[default3]:",
    "[default1]:[rank3]: ",
    "[rank1]:[rank3]: ",
    "[1,3]<stderr>:",
    "[1,3]<stdout>: ",
    "[1,3][oak2:4414]<stderr>: ",
    "[prterun-oak2-4400@1,3]<stderr>: ",
    "[3]<stderr>:",
    "Mon Apr  7 09:15:02 2025[3]<stdout>:",
    "[rank: 3] ",
    "(Worker_TP3 pid=4414) ERROR 04-12 09:15:02 [core.py:88] ",
    "(VllmWorker rank=3 pid=4414) ",
    "(Trainer pid=4414, ip=192.0.2.7) [rank3]: ",
    "[pod/fit-1/main]  0: [default3]:[rank3]: ",
    "worker-2  | [rank3]: ",
    "worker-2  | 2026-01-02T03:04:05.123456789Z [rank3]: ",
    "oak2: [rank3]: ",
    "P1  0: [rank3]: ",
    "[7] [rank3]: ",
    "[Fri Dec 25 17:09:18 2026][1,3]<stdout>: ",
    "(Sweeper[rank=3] pid=4414, ip=192.0.2.7) ",
    "(Sweeper(name='a b', index=1) pid=4414) [rank3]: ",
    "[2026-01-02 03:04:05 TP3] ",
    "[2026-01-02 03:04:05.678 TP3 EP3] ",
    "nid0042 3: [rank3]: ",
    "worker-2  | 2026-01-02T03:04:05.123456789+08:00 [rank3]: ",
    "#14 3.207 [rank3]: ",
    "@shop/a-package-with-a-long-name:test:unit: [rank3]: ",
    "python3.12-shop> [rank3]: ",
    "oak2.hsn.example.org: [rank3]: ",
    "oak2: [Fri Dec 25 17:09:18 2026][1,3]<stdout>: ",
    "oak2: (Sweeper[rank=3] pid=4414) ",
    "oak2: [2026-01-02 03:04:05 TP3] ",
    "oak2: 2026-01-02T03:04:05.123456789-05:00 [rank3]: ",
    "oak2: nid0042 3: [rank3]: ",
]
UNRANKED = {
    "oak2:4414:4460 [3] NCCL INFO text": "oak2:4414",
    "[2025-04-12 09:15:02] oak2:4414:4480 [0] misc/socket.cc:49 NCCL WARN text": "oak2:4414",
    **{
        f"{before}oak2:4414:4460 [3] NCCL INFO text": "oak2:4414"
        for before in (
            *("[2026-03-04T05:06:07.123] ", "05:06:07.123456 ", "03/04/26 05:06:07 PM | "),
            *("Wed Mar  4 05:06:07 CET 2026 ", "1772600767.123 ", "oak2: [20260304-050607] "),
        )
    },
    "[2026-01-02 03:04:05 DP1 TP0] text": "DP1 TP0",
    "1071:4414:4460 [3] NCCL INFO text": "1071:4414",
    "[1712913302.118204] [oak2:40   :0]          ib_md.c:325  UCX  WARN  text": "oak2:40",
    "[oak2.example.org:04414] text": "oak2:4414",
    "2025:04:12-09:15:02:(4414) |CCL_WARN| text": "local:4414",
    "\x1b[36m(Trainer pid=3, ip=192.0.2.7)\x1b[0m text": "192.0.2.7:3",
    "(Worker_DP0_PP1_TP3 pid=4414) text": "local:4414",
    "[pod/fit-worker-2/pytorch] text": "fit-worker-2",
    "worker-2  | text": "worker-2",
}
LOOK_ALIKES = [
    "fit.py --lora_rank 32 --node_rank=1",
    "step 9 rank@1 0.22",
    "[0]:",
    "[0/1] compiled",
    "[step3]: done",
    "[12:30]: lunch",
    "[fit.py:12345] text",
    "09:15:02 [3] text",
    "python3: can't open file",
    "12: a bare number",
    "[98] ./src/index.js",
    "waiting for [rank3] to answer",
    "[E ProcessGroupNCCL.cpp:563] [PG ID 2 PG GUID 7 Rank 1] text",
    f"[rank{MAX_RANK + 1}]: text",
    f"[rank{'9' * 5000}]: text",
]
ENVELOPES = [
    "",
    "2026-01-02T03:04:05.1234567Z ",
    "\ufeff2026-01-02T03:04:05.1234567Z ",
    "build\tRun tests\t2026-01-02T03:04:05.1234567Z ",
    "2026-01-02T03:04:05.123456Z 01O ",
    "[2026-01-02T03:04:05.123Z] ",
    "\x1b_bk;t=1767323045000\x07",
    "03:04:05  ",
    "\x1b[31m",
    "^[[0m",
    "␛[0m",
    "\x1b[K",
    "\0\0",
    "2026-01-02T03:04:05.123456789Z stdout F ",
    "2026-01-02T03:04:05.123456789+08:00 ",
    "´╗┐2026-01-02T03:04:05.1234567Z ",
    "[task 2026-01-02T03:04:05.123Z] ",
    "[2026-01-02T03:04:05.123Z] 2026-01-02T03:04:05.1234567Z ",
]


@pytest.mark.parametrize("prefix", RANKED)
def test_a_prefix_gives_the_rank_and_is_no_part_of_the_body(prefix):
    assert who(fold(f"{prefix}some text\n".encode())) == [3]
    assert body(f"{prefix}some text") == "some text"


@pytest.mark.parametrize("envelope", ENVELOPES)
def test_prefixes_are_read_inside_a_ci_systems_own(envelope):
    assert who(fold(f"{envelope}[rank3]: some text\r\n".encode())) == [3]


@pytest.mark.parametrize(("line", "process"), UNRANKED.items())
def test_a_process_with_no_rank_is_named(line, process):
    log = fold(f"{line}\n".encode())
    assert (who(log), log.tree.speakers.ranks()) == ([process], [])


@pytest.mark.parametrize("line", LOOK_ALIKES, ids=lambda line: line[:30])
def test_look_alikes_are_refused(line):
    log = fold(f"{line}\n".encode())
    assert (who(log), log.tree.speakers.ranks()) == ([None], [])


def test_a_rank_too_high_is_told_among_many_lines_without_one():
    log = fold("x\n" * 9 + f"[rank{MAX_RANK + 1}]: x\n" * 9 + "x\n" * 99)
    assert "not read as ranks" in log.notices[0]


def test_the_body_keeps_its_indentation_and_a_lone_word_with_a_colon():
    assert body('[rank0]:   File "a.py"') == '  File "a.py"'
    assert body("python3: not found") == "python3: not found"


def mixed_log(seed, size):
    rng = random.Random(seed)
    pieces = [*RANKED, *UNRANKED, *LOOK_ALIKES[:-1], " 3: ", "3:", "[3] ", "oak2: ", "x" * 20, " "]
    pieces += ["x10c0s0b0n0.hsn.example.org 3: "]
    lines = []
    for _ in range(size):
        line = rng.choice(ENVELOPES) + "".join(rng.choices(pieces, k=rng.randint(1, 3)))
        line = line[: rng.choice([len(line), rng.randrange(len(line))])]
        lines += [line.replace("3", digit) + "\n" for digit in "01357"]
    return "".join(lines).encode()


def read_tags(data):
    """Each line's, as the bulk reader finds them."""
    chunk = Chunk(data, 0)
    tree = load(b"\n" * chunk.size).tree
    reader = roster.Roster(tree, Tag())
    reader.read(chunk, 0, chunk.size, keep_pids=True, labels=Labels())
    return list(map(reader.tag, tree.speakers.of_line.array[: chunk.size].tolist()))


@pytest.mark.parametrize("keep_pids", [True, False])
def test_lines_cut_alike_have_the_same_prefixes(keep_pids):
    data = mixed_log(1, 4000)
    starts = Chunk(data, 0).starts
    seen = {}
    for cut in cut_prefixes(data, starts, keep_pids):
        for start, key, column in zip(starts[cut.lines].tolist(), *cut[1:], strict=True):
            groups, pid = said(PREFIX.match(data, start), keep_pids)
            assert seen.setdefault(key, groups) == groups, data[start : start + 200]
            assert pid == (start + column if column >= 0 else -1)
    assert len(seen) > 500


def test_markers_and_shapes_find_what_the_pattern_alone_does(monkeypatch):
    data = mixed_log(2, 4000)
    with_shapes = load(data)
    monkeypatch.setattr(roster, "cut_prefixes", lambda *_: ())
    plain = load(data)
    assert (who(with_shapes), libraries(with_shapes)) == (who(plain), libraries(plain))

    monkeypatch.setattr(roster, "_WORTH_COMPILING", len(data))
    tags = read_tags(data)
    assert len(tags) - tags.count(Tag()) > 5000
    monkeypatch.setattr(roster, "_WORTH_COMPILING", 0)
    monkeypatch.setattr(roster, "_DENSE", 0.01)
    assert read_tags(data) == tags


def test_the_bulk_reader_finds_the_prefixes_that_a_line_shows():
    lines = mixed_log(3, 1500).split(b"\n")[:-1]
    lines += [
        json.dumps({"log": f"{line.decode()}\n", "stream": "stdout"}).encode()
        for line in lines[::7]
    ]
    plain = re.compile(rf"{NAMED_STACK}(?:{CLOCK}|)(?:{SIGNATURE}|)")
    for line, found in zip(lines, read_tags(b"\n".join([*lines, b""])), strict=True):
        groups = plain.match(clean(line)).groupdict()
        assert found == read_tag({name: text for name, text in groups.items() if text})[0], line


def test_pals_labels_give_ranks_where_they_are_on_most_lines():
    log = fold("".join(f"nid{rank // 2:04}.hsn.example.org {rank}: text\n" for rank in range(4)))
    assert who(log) == [0, 1, 2, 3]
    assert who(fold("layer1 3: text\n" + "text\n" * 9))[0] is None


def test_c10ds_listener_is_announced_by_its_own_rank():
    assert who(fold("INFO:common_distributed:Starting event listener thread for rank 1\n")) == [1]


def test_rare_prefixes_are_found_far_into_a_log():
    log = load(b"some text\n" * 100_000 + b"[rank3]: text\n")
    assert who(log)[-2:] == [None, 3]


@pytest.mark.parametrize(
    ("line", "rank"),
    [
        ("2026-01-02 03:04:05 [rank 3] step 20 loss 0.5", 3),
        ("[Rank 12/16] epoch 2", 12),
        ("INFO [RANK 003] saving", 3),
        ("[rank1]: [rank 0] a local rank", 1),
        ("[rank 3 of the matrix]", None),
        ('print(f"[rank {rank}] ready")', None),
        ("[INFO] [logging.py:9:log_dist] [Rank 0] step=10", None),
        ("[Rank 1] (after 5 iterations) memory (MB)", None),
    ],
)
def test_a_rank_that_the_program_prints_in_brackets(line, rank):
    assert who(fold(f"{line}\n")) == [rank]


def test_speakers_are_numbered_in_the_order_of_their_first_lines():
    ranks = [rank * 7 % 1500 for rank in range(1500)]
    lines = (f"[rank{rank}]: step {n}{'.' * (rank % 90)}\n" for n in range(3) for rank in ranks)
    assert load("".join(lines)).tree.speakers.rank_by_speaker().tolist()[1:] == ranks
