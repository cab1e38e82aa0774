"""Walking the reasons with `e`, and a guess's rivals. The logs are written in their tools' formats."""

from logtui.loading.failure_index import FailureIndex
from logtui.model.failure import FailureLine
from tests.support import load
from tests.tui.driving import viewing


def pytest_log(*errors):
    rows = ["=== test session starts ==="]
    rows += [f"test_a.py::test_{n} FAILED [100%]" for n in range(len(errors))]
    rows.append("=== FAILURES ===")
    for n, error in enumerate(errors):
        rows += [
            f"____ test_{n} ____",
            ">       run()",
            f"E       {error}",
            "",
            "test_a.py:5: Error",
        ]
    return "\n".join([*rows, f"=== {len(errors)} failed in 0.01s ===", ""])


async def test_copies_are_one_stop_with_their_count_and_f_reaches_each():
    async with viewing(pytest_log(*["KeyError: 'tile'"] * 3, "OSError: disk is full")) as ui:
        assert "4 failed · 2 reasons" in ui.rows[0]
        assert ui.rows[-1].startswith(" reason 1/2 · exception · 3 tests alike")
        await ui.press("e")
        assert ("OSError" in ui.cursor, "reason 2/2" in ui.rows[-1]) == (True, True)
        await ui.type("fljjj\n")
        assert ("test_2" in ui.rows[1], "reason 1/2" in ui.rows[-1]) == (True, True)
        await ui.press("e")
        assert "OSError" in ui.cursor


async def test_an_exit_code_is_no_stop_where_there_is_a_cause():
    log = pytest_log("KeyError: 'tile'") + "##[error]Process completed with exit code 1.\n"
    async with viewing(log) as ui:
        assert "e next" not in ui.rows[-1]
        await ui.press("e")
        assert ("KeyError" in ui.cursor, "no other reason" in ui.rows[-1]) == (True, True)


async def test_a_guess_shows_its_rivals_in_place_of_its_evidence():
    texts = ["the tiles are odd", "the grout is odd", "the floor is odd", "the wall is odd"]
    log = load("\n".join([*texts, ""]))
    guesses = [
        FailureLine(n, text, "error", guess=True, evidence="It is near the end.")
        for n, text in enumerate(texts)
    ]
    log.outcome = log.outcome._replace(failures=tuple(guesses))
    log.failures = FailureIndex(log.tree, guesses)
    async with viewing(log) as ui:
        assert ui.body[1:3] == [
            "│ ↳ or line 2: the grout is odd",
            "│ ↳ or line 3: the floor is odd",
        ]
        assert ("near the end" in ui.screen, "a guess" in ui.rows[-1]) == (False, True)


async def test_the_lines_that_explain_a_reason_are_brought_together_until_the_next_jump():
    source = "".join(f"        step_{chr(97 + n)}()\n" for n in range(25))
    log = pytest_log("KeyError: 'tile'").replace(">       run()\n", f">       run(\n{source}")
    async with viewing(log) as ui:
        assert ("> run(" in " ".join(ui.body), "more lines" in ui.screen) == (True, True)
        await ui.type("/step_c\n")
        assert ("step_c" in ui.cursor, "more lines" in ui.screen) == (True, False)


async def test_a_compilers_errors_are_listed_by_file_too():
    errors = [("a.c", "tiles"), ("b.c", "grout"), ("b.c", "floor")]
    log = "".join(f"{file}:3:1: error: unknown type name '{name}'\n" for file, name in errors)
    async with viewing(log + "make: *** [all] Error 1\n") as ui:
        await ui.type("f/By file\nl")
        assert ui.body[-2:] == ["▸ 2 errors: b.c", "▸ 1 error: a.c"]


async def test_f_reaches_each_ranks_copy():
    trace = [
        "Traceback (most recent call last):",
        '  File "a.py", line 1, in f',
        "OSError: no tiles",
    ]
    async with viewing("".join(f"[rank{n}]: {text}\n" for n in range(3) for text in trace)) as ui:
        await ui.type("fljj\n")
        assert ui.cursor == "9 r2 │ OSError: no tiles"
