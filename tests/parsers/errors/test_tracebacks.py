import pytest

from tests.ranked import who
from tests.support import fold

HEADING = "Traceback (most recent call last):\n"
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


@pytest.mark.parametrize("exception", ["OOM: batch too large", "OOM", "X: 1", "error: bad pack"])
def test_a_script_and_a_test_that_die_of_the_same_exception_give_the_same_reason(exception):
    died = f'{HEADING}  File "fit.py", line 9, in <module>\n    fit()\n{exception}\n'
    script = fold(died.encode())
    test = fold(
        f"E\n{'=' * 70}\nERROR: test_fit (fit.Fit.test_fit)\n{'-' * 70}\n{died}\n"
        f"{'-' * 70}\nRan 1 test in 0.001s\n\nFAILED (errors=1)\n".encode()
    )
    assert script.outcome.verdict == test.outcome.verdict == "failed"
    assert script.outcome.failures[0].message == test.outcome.failures[0].message
    assert script.outcome.failures[0].message.startswith(exception)


def test_a_log_level_is_no_exception():
    log = fold(PLAIN.replace("KeyError", "WARNING: slow disk\nKeyError").encode())
    assert raised(log) == [(6, "KeyError: 'val'")]


@pytest.mark.parametrize(
    ("above", "function", "origin"),
    [
        ("", "<module>", "interpreter"),
        ("", "load", "program"),
        ("Exception in thread feeder:\n", "run", "bystander"),
        ("", "_bootstrap_inner", "bystander"),
    ],
)
def test_the_first_frame_and_the_line_above_say_who_printed_it(above, function, origin):
    log = fold((above + PLAIN.replace("load", function)).encode())
    assert [failure.origin for failure in log.tree.candidates] == [origin]


def test_a_chain_keeps_its_inner_exceptions():
    link = "\nThe above exception was the direct cause of the following exception:\n\n"
    log = fold((PLAIN + link + PLAIN.replace("KeyError", "NoShard")).encode())
    assert log.tree.candidates[0].chain == ((4, "KeyError: 'val'", True),)


def test_a_heading_may_name_a_rank():
    log = fold(PLAIN.replace("last):", "last): (RANK 3)").encode())
    assert [failure.ranks for failure in log.tree.candidates] == [(3,)]


def test_richs_box():
    log = fold("""
        ╭───────────── Traceback (most recent call last) ─────────────╮
        │ /srv/fit.py:9 in <module>                                   │
        │                                                             │
        │ ❱  9 raise NoShard("val")                                   │
        ╰─────────────────────────────────────────────────────────────╯
        NoShard: val
        """)
    assert (raised(log), log.outcome.verdict) == ([(6, "NoShard: val")], "failed")


def test_ipythons_layout():
    log = fold("""
        KeyError                                  Traceback (most recent call last)
        Cell In[3], line 1
        ----> 1 load("val")

        File /srv/fit.py:7, in load(name)
              6 def load(name):
        ----> 7     return shards[name]

        KeyError: 'val'
        """)
    assert raised(log) == [(9, "KeyError: 'val'")]


def test_a_rewrapped_traceback_is_still_one():
    log = fold("""
        Traceback (most recent call last):
          File "/srv/projects/orchard/loade
        rs/shards.py", line 7, in load
            return cache.get(name) or
        Loader
          File "/srv/projects/orchard/cache
        .py", line 2, in get
            raise NoShard(name)
        NoShard: val
        """)
    assert raised(log) == [(9, "NoShard: val")]
