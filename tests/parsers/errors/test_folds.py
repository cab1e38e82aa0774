from logtui.model.status import Kind
from logtui.parsers.errors.traceback_reader import MAX_MESSAGE_LINES
from tests.ranked import who
from tests.support import CORPUS, fold, load, needs_corpus, outline


def test_interleaved_tracebacks_read_whole_and_the_odd_one_stays_apart():
    log = fold("""
        [rank0]: Traceback (most recent call last):
        [rank1]: Traceback (most recent call last):
        [rank2]: Traceback (most recent call last):
        [rank1]:   File "fit.py", line 7, in load
        [rank0]:   File "fit.py", line 9, in sync
        [rank2]:   File "fit.py", line 9, in sync
        step 4 done
        [rank2]: OSError: lost [192.0.2.7]:4011 on rank 2
        [rank1]: KeyError: 'val'
        [rank0]: OSError: lost [192.0.2.8]:977 on rank 0
        [rank1]: a second line of the message
        """)
    assert outline(log, lines=True) == [
        "alike OSError: lost [192.0.2.8]:977 on rank 0",
        "  block OSError: lost [192.0.2.8]:977 on rank 0 1,5,10",
        "  block OSError: lost [192.0.2.7]:4011 on rank 2 3,6,8",
        "block KeyError: 'val' 2,4,9,11",
    ]


def test_a_lone_traceback_of_a_lone_process_is_not_folded():
    log = fold("""
        Traceback (most recent call last):
          File "fit.py", line 7, in load
        KeyError: 'val'
        """)
    assert outline(log) == []


def test_ucx_backtraces_are_joined_to_their_processes_and_named_below_the_handler():
    log = fold("""
        [elm:70 :1:81] Caught signal 11 (Segmentation fault: address not mapped)
        [elm:71 :1:82] Caught signal 11 (Segmentation fault: address not mapped)
        ==== backtrace (tid:     82) ====
         0 0x0000000000002890 ucs_handle_error()  ???:0
        ==== backtrace (tid:     81) ====
         0 0x0000000000002890 ucs_handle_error()  ???:0
         1 0x0000000000001095 sum_chunk()  ???:0
        =================================
         1 0x0000000000001095 sum_chunk()  ???:0
        =================================
        """)
    assert outline(log, lines=True) == [
        "alike Segmentation fault in sum_chunk",
        "  block Segmentation fault in sum_chunk 3-4,7-8",
        "  block Segmentation fault in sum_chunk 5-6,9-10",
    ]
    assert [who(log)[line] for line in (6, 8)] == ["elm:71", "elm:70"]


def test_open_mpi_c10_and_faulthandler_backtraces():
    log = fold("""
        [elm:04414] *** Process received signal ***
        [elm:04414] Signal: Bus error (7)
        [elm:04414] [ 0] /lib/libc.so.6(+0x3c050)[0x7f10c2a287f3]
        [elm:04414] [ 1] ./ring(sum_chunk+0x1f)[0x55e1a00c4d10]
        [elm:04414] *** End of error message ***
        [rank2]:[E412 09:15:02.734100215 pool.cpp:6] no buffer
        Exception raised from grow at pool.cpp:65 (most recent call first):
        frame #0: c10::Error::Error(std::string) + 0x57 (0x7f10c2a287f3 in libc10.so)
        [default1]:Fatal Python error: Segmentation fault
        [default1]:Thread 0x00007f10 (most recent call first):
        [default1]:  File "/lib/threading.py", line 3 in wait
        [default1]:Current thread 0x00007f20 (most recent call first):
        [default1]:  File "/app/fit.py", line 7 in load
        """)
    assert outline(log, lines=True) == [
        "block Bus error in sum_chunk 1-5",
        "block C++ exception in grow 7-8",
        "block Segmentation fault in load (fit.py:7) 9-13",
    ]
    assert who(log)[6:8] == [2, 2]


def test_identical_warnings_are_one_row():
    log = fold("""
        [rank0]: fit.py:3: UserWarning: slow path
        [rank0]:   warnings.warn(
        elm:70:70 [0] init.cc:9 NCCL WARN no IB on device 0
        [rank1]: fit.py:3: UserWarning: slow path
        [rank1]:   warnings.warn(
        elm:71:71 [1] init.cc:9 NCCL WARN no IB on device 1
        [rank1]: fit.py:5: UserWarning: only here
        """)
    assert outline(log, lines=True) == [
        "alike UserWarning: slow path",
        "  block UserWarning: slow path 1-2",
        "  block UserWarning: slow path 4-5",
        "alike init.cc:9 NCCL WARN no IB on device 0 3,6",
    ]


def test_a_repeated_line_is_one_row_whatever_its_timestamps():
    stamped = "".join(f"2026-01-02T03:04:05.{n:07}Z no such image\n" for n in range(300))
    log = fold(f"first\n{stamped}last\n".encode())
    assert outline(log, lines=True) == ["alike no such image 2-301"]


def test_lines_that_differ_only_in_the_middle_are_not_repeats():
    text = "".join(f"{'a' * 40}{n % 2}{'b' * 40}\n" for n in range(50))
    assert outline(fold(text.encode())) == []


def test_blocks_nest_in_their_own_tests():
    trace = '[rank{0}]: Traceback (most recent call last):\n[rank{0}]:   File "t.py", line 1, in f\n[rank{0}]: KeyError: 1\n'
    tests = "".join(f"t.py::test_{n} go\n{trace.format(n)}PASSED\n" for n in range(2))
    log = fold(f"=== test session starts ===\ncollected 2 items\n\n{tests}".encode())
    tree = log.tree
    parents = [tree.name(tree.parent(block)) for block in tree.of_kind(Kind.BLOCK).tolist()]
    assert parents == ["t.py::test_0", "t.py::test_1"]


@needs_corpus
def test_a_job_that_repeats_one_error():
    log = load((CORPUS / "distributed/public_openmpi4_same_error_12288_times.log").read_bytes())
    [alike] = log.tree.of_kind(Kind.ALIKE).tolist()
    assert len(log.tree.own_lines(alike)) > 12_200


def test_a_traceback_does_not_swallow_the_rest_of_its_ranks_output():
    trace = '[rank0]: Traceback (most recent call last):\n[rank0]:   File "t.py", line 1, in f\n[rank0]: KeyError: 1\n'
    steps = "".join(f"[rank0]: step {n}\n" for n in range(300))
    log = fold(f"[rank1]: ready\n{trace}{steps}".encode())
    assert outline(log, lines=True) == [f"block KeyError: 1 2-{4 + MAX_MESSAGE_LINES}"]


def test_a_label_on_every_line_signs_no_warning():
    test = (
        "t.py::test_{} go\n[rank0]: a\n[rank1]: b\n"
        + "t.py:1: UserWarning: slow\n" * 3
        + "PASSED\n"
    )
    bare = f"=== test session starts ===\n{test.format(1)}{test.format(2)}"
    labelled = "".join(f"jam-1  | {line}\n" for line in bare.splitlines())
    assert outline(fold(labelled.encode())) == outline(fold(bare.encode()))
