"""The first five seconds, at 80x24. The logs are written in their tools' formats."""

from tests.logs import RED_JOB
from tests.tui.driving import viewing

FILLER = "".join(f"loading part {n}\n" for n in range(60))
SERVER = "(Worker pid=4414) {} 04-12 09:15:02 server.py:88] {}\n".format


def dict_diff(keys=40, changed=31):
    same = [f"E               'key{n}': {n}," for n in range(keys)]
    change = [f"E         -     'key{changed}': {changed},", f"E         +     'key{changed}': -7,"]
    rows = [
        "=== test session starts ===",
        "test_d.py::test_defaults FAILED [100%]",
        "=== FAILURES ===",
        "____ test_defaults ____",
        ">       assert got == want",
        "E       AssertionError: assert {'key0': 0, ...} == {'key0': 0, ...}",
        "E         Full diff:",
        *same[:changed],
        *change,
        *same[changed + 1 :],
        "",
        "test_d.py:5: AssertionError",
        "=== 1 failed in 0.01s ===",
    ]
    return "\n".join([*rows, ""])


def segments_of(ui, text):
    return next(list(row) for row in ui.app.canvas.rows if text in row.text)


async def test_a_cause_on_the_last_line_is_in_the_upper_half():
    log = (
        FILLER
        + 'Traceback (most recent call last):\n  File "a.py", line 1, in f\nOSError: no tiles\n'
    )
    async with viewing(log) as ui:
        assert any("OSError: no tiles" in row for row in ui.rows[:12])
        before = ui.rows[2:-1]
        await ui.press("k")
        assert ui.rows[2:-1] == before
        await ui.press("G")
        assert "OSError: no tiles" in ui.rows[-2]


async def test_a_diff_is_coloured_and_its_unchanged_stretches_fold():
    async with viewing(dict_diff()) as ui:
        assert "30 lines, the same on both sides" in ui.screen
        assert "7 lines, the same on both sides" in ui.screen
        await ui.type(":5\n")
        for text, colour, word in (("'key31': 31", "red", "31"), ("'key31': -7", "green", "-7")):
            (changed,) = [each for each in segments_of(ui, text) if each.style.reverse]
            assert (changed.text, changed.style.color.name) == (word, colour)
        await ui.type("/key12\n")
        assert "'key12': 12" in ui.cursor


async def test_faulthandlers_newest_frame_is_never_folded():
    frames = [f'  File "/venv/site-packages/torch/m{n}.py", line 9 in f{n}\n' for n in range(8)]
    head = "Fatal Python error: Segmentation fault\n\nCurrent thread 0x00007f (most recent call first):\n"
    async with viewing(head + "".join(frames)) as ui:
        assert "m0.py" in ui.screen
        assert "7 library frames in torch" in ui.screen


async def test_logger_prefixes_are_out_of_sight_until_t_or_a_search():
    async with viewing(SERVER("INFO", "ready") + SERVER("WARNING", "low on tiles")) as ui:
        assert [row.split(maxsplit=2)[2] for row in ui.body] == ["│ ready", "W low on tiles"]
        await ui.press("t")
        assert ui.screen.count("server.py:88]") == 2
        await ui.type("t/WARNING\n")
        assert ui.screen.count("server.py:88]") == 1


async def test_a_log_with_no_failure_opens_on_its_last_lines():
    async with viewing(FILLER + "all parts loaded\n\n") as ui:
        assert "all parts loaded" in ui.cursor
        assert "UNKNOWN" in ui.rows[0]


async def test_a_green_job_opens_on_its_result_and_not_its_clean_up():
    lines = ["##[group]Run make", "make", "##[endgroup]", *FILLER.splitlines(), "built 60 parts"]
    lines += ["Post job cleanup.", "[command]/usr/bin/git version", "Cleaning up orphan processes"]
    async with viewing("".join(f"2026-01-02T03:04:05.1234567Z {line}\n" for line in lines)) as ui:
        assert "built 60 parts" in ui.cursor


async def test_an_empty_overview_is_not_opened():
    async with viewing(FILLER) as ui:
        await ui.press("o")
        assert "no overview" in ui.rows[-1]
        assert "loading part 59" in ui.screen


async def test_help_starts_with_a_dozen_keys():
    async with viewing(RED_JOB) as ui:
        await ui.type("?")
        assert (
            " ".join(row.split()[0] for row in ui.rows[-13:-1]) == "e f Enter o / & T t w y Esc q"
        )
        await ui.type("?")
        assert "down a row" in ui.screen
        await ui.type("?")
        assert ui.viewer.mode is None


async def test_a_change_far_into_a_line_is_on_screen():
    same = "tile " * 60
    async with viewing(f"Expected: {same}pear\nReceived: {same}plum\n") as ui:
        assert [row[-9:] for row in ui.body] == ["tile pear", "tile plum"]


async def test_a_failures_long_path_gives_way_until_w():
    path = "/home/builder/work/shop/shop/services/checkout/src/main/cart.c"
    async with viewing(f"{path}:3:1: error: no tiles here\nmake: *** [all] Error 1\n") as ui:
        assert "cart.c:3:1: error: no tiles here" in ui.cursor
        await ui.press("w")
        assert path in ui.screen


async def test_black_text_is_legible():
    async with viewing("\x1b[30man aside\x1b[0m\n\nend\n") as ui:
        await ui.press("G")
        (aside,) = [each for each in segments_of(ui, "an aside") if each.text == "an aside"]
        assert aside.style.color.is_default


async def test_a_learnt_prefix_is_out_of_sight_too():
    lines = RED_JOB.decode().splitlines()
    log = "".join(
        f"Apr 12 10:00:00 oak2 deploy[811]: {line.partition('Z ')[2]}\n" for line in lines
    )
    async with viewing(log) as ui:
        assert (ui.cursor, "deploy" in ui.screen) == ("30 │ E assert 14 == 17", False)
        await ui.type("/deploy\n")
        assert "oak2 deploy[811]" in ui.cursor
