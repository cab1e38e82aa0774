import pytest

from tests.ranked import who
from tests.support import fold

PLAIN = """\
Traceback (most recent call last):
  File "fit.py", line 7, in load
    return shards[name]
           ~~~~~~^^^^^^
KeyError: 'val'
"""


def raised(log):
    return [(f.line + 1, f.message) for f in log.tree.candidates if f.kind == "exception"]


@pytest.mark.parametrize(
    "prefix",
    [
        "",
        "    ",
        "[rank1]: ",
        "#12 3.45 ",
        "E0412 09:15:02.118000 70 a.py:8] ",
        "[fit] 09:15:02 | ",
    ],
)
def test_the_exception_is_found_under_any_prefix(prefix):
    text = "".join(prefix + line for line in PLAIN.splitlines(keepends=True))
    assert raised(fold(text.encode())) == [(5, "KeyError: 'val'")]


def test_indentation_may_be_lost():
    log = fold("""
        Traceback (most recent call last):
        File "fit.py", line 7, in load
        Loader
        other output: 3 of 4
        File "fit.py", line 9, in wait
        sock.recv(1)
        socket.timeout: timed out
        """)
    assert raised(log) == [(7, "socket.timeout: timed out")]


def test_a_chain_is_one_failure_at_its_last_exception():
    chain = "\nDuring handling of the above exception, another exception occurred:\n\n"
    log = fold((PLAIN + chain + PLAIN.replace("KeyError", "NoShard") + PLAIN).encode())
    assert raised(log) == [(13, "NoShard: 'val'"), (18, "KeyError: 'val'")]


def test_a_syntax_error_has_no_heading():
    log = fold(b'  File "fit.py", line 3\n    x = (\n        ^\nSyntaxError: never closed\n')
    assert raised(log) == [(4, "SyntaxError: never closed")]


def test_a_printed_stack_is_no_exception():
    log = fold(b'  File "fit.py", line 3, in main\n    step()\nResult: fine\n')
    assert raised(log) == []


def test_an_exception_group_fails_at_its_first_member():
    log = fold(
        b"  + Exception Group Traceback (most recent call last):\n"
        b'  |   File "fit.py", line 2, in <module>\n'
        b"  | ExceptionGroup: loading (2 sub-exceptions)\n"
        b"  +-+---------------- 1 ----------------\n"
        b"    | Traceback (most recent call last):\n"
        b'    |   File "fit.py", line 9, in load\n'
        b"    | ValueError: empty shard\n"
        b"    +---------------- 2 ----------------\n"
        b"    | TypeError: no name\n"
        b"    +------------------------------------\n"
    )
    assert raised(log) == [(7, "ValueError: empty shard")]


def test_an_ignored_exception_is_no_candidate():
    log = fold(f"Exception ignored in: <function Pool.__del__>\n{PLAIN}{PLAIN}".encode())
    assert raised(log) == [(11, "KeyError: 'val'")]


def test_processes_that_share_a_pipe_tangle_their_tracebacks():
    log = fold("""
        Traceback (most recent call last):
        Traceback (most recent call last):
          File "fit.py", line 1, in <module>
          File "fit.py", line 1, in <module>
        ImportErrorImportError: : no fsdp
        """)
    assert raised(log) == [(5, "ImportError: no fsdp")]


def test_a_traceback_that_a_parent_passes_on_has_the_childs_rank():
    log = fold(f"-- Process 2 terminated with the following error:\n{PLAIN}done\n".encode())
    assert who(log) == [None, 2, 2, 2, 2, 2, None]


def test_a_heading_glued_to_a_progress_bar_keeps_its_rank():
    text = "".join(f"[rank1]: {line}" for line in PLAIN.splitlines(keepends=True))
    log = fold(f" 40%|####  | 4/10{text}".encode())
    assert (who(log), raised(log)) == ([1] * 5, [(5, "KeyError: 'val'")])
