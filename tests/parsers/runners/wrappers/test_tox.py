from tests.support import causes, counts, fold, outline


def test_version_4_with_a_tolerated_failure():
    log = fold("""
        next: commands[0]> python check.py
        Traceback (most recent call last):
          File "check.py", line 1, in <module>
        KeyError: 'tolerated'
        next: exit 1 (0.06 seconds) /app> python check.py pid=7
        next: FAIL ✖ in 0.4 seconds
        py311: install_deps> python -I -m pip install pytest
        py311: commands[0]> python check.py
        Traceback (most recent call last):
          File "check.py", line 1, in <module>
        KeyError: 'real'
        py311: exit 1 (0.09 seconds) /app> python check.py pid=8
          next: IGNORED FAIL code 1 (0.38=setup[0.32]+cmd[0.06] seconds)
          py311: FAIL code 1 (0.46=setup[0.36]+cmd[0.09] seconds)
          py27: SKIP (0.01 seconds)
          evaluation failed :( (0.9 seconds)
    """)
    assert [row for row in outline(log) if "tox" in row] == [
        "section tox next [xfailed]",
        "section tox py311 [failed]",
        "section tox py27 [skipped]",
    ]
    assert [line for line, _ in causes(log)] == [11, 12]


def test_version_3_adds_nothing_to_the_counts():
    run = "..\n" + "-" * 70 + "\nRan 2 tests in 0.001s\n\nOK\n"
    log = fold(
        f"py38 create: /app/.tox/py38\npy38 run-test: commands[0] | python -m unittest\n{run}"
        f"py39 create: /app/.tox/py39\n{run}"
        "  py38: commands succeeded\n  py39: commands succeeded\n"
        "ERROR:  py27: InterpreterNotFound: python2.7\n"
    )
    assert counts(log) == {"passed": 4}
    assert causes(log) == [(16, "ERROR:  py27: InterpreterNotFound: python2.7")]


def test_in_parallel_the_result_comes_first():
    log = fold("""
        lint: FAIL ✖ in 0.1 seconds
        lint: commands[0]> ruff check
        docs: OK ✔ in 0.2 seconds
    """)
    assert outline(log, lines=True) == [
        "section tox lint [failed] 1-2",
        "section tox docs [passed] 3",
    ]
