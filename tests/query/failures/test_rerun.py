import shlex

import pytest

from logtui.model.lines import Lines
from logtui.model.status import Kind, Status
from logtui.model.tree import Tree
from logtui.query.failures.rerun import rerun_command
from logtui.query.query import Query
from logtui.query.records import Records
from tests.support import fold


def command(runner, name, file="", own=None, backend=None):
    tree = Tree(Lines(bytes.decode))
    parent = tree.add(Kind.FILE if file else Kind.SECTION, 0, 0, file)
    test = tree.add_test(parent, 0, name, 1, Status.FAILED)
    tree.runners[parent] = runner
    if own:
        tree.reruns[test] = own
    if backend:
        tree.backends[parent] = backend
    return rerun_command(tree, test)


@pytest.mark.parametrize(
    ("runner", "name", "file", "expected"),
    [
        ("pytest", "t.py::test_a[x y]", "t.py", "python -m pytest 't.py::test_a[x y]'"),
        ("unittest", "shop.test_a.Cart.test_x", "", "python -m unittest shop.test_a.Cart.test_x"),
        ("unittest", "Cart.test_x", "dist/test_a", "python dist/test_a.py Cart.test_x"),
        ("go", "TestA/x.y", "shop/cart", r"go test shop/cart -run '^TestA$/^x\.y$'"),
        ("cargo", "cart::adds", "", "cargo test -- --exact cart::adds"),
        ("maven", "shop.CartTest.adds", "", "mvn test '-Dtest=shop.CartTest#adds'"),
        ("jest", "cart › adds", "a.test.js", "npx jest a.test.js -t '^cart adds$'"),
        ("ctest", "cart", "", "ctest --output-on-failure -R '^cart$'"),
        ("vitest", "a.js > cart > adds", "a.js", "npx vitest run a.js -t 'cart (> )?adds$'"),
        ("playwright", "[ff] › a.js:4:3 › adds", "a.js", "npx playwright test a.js:4 --project=ff"),
        (
            "dotnet",
            "Shop.Cart.Tax(n: 1)",
            "",
            "dotnet test --filter 'FullyQualifiedName~Shop.Cart.Tax'",
        ),
        ("gradle", "CartTest > tax()", ":a:test", "./gradlew :a:test --tests CartTest.tax"),
        ("gradle", "CartTest > adds tax", "", "./gradlew test --tests 'CartTest*'"),
        (
            "phpunit",
            r"Shop\Cart::testTax",
            "",
            r"vendor/bin/phpunit --filter '/^Shop\\Cart::testTax$/'",
        ),
        ("phpunit", "Tax with low", "", None),
        ("ginkgo", "Cart adds (tax)", "", r"ginkgo -r '--focus=Cart adds \(tax\)'"),
        ("unheard-of", "cart", "", None),
        ("pytest", "--basetemp=/home::x", "", None),
    ],
)
def test_a_command_is_built_for_the_runner(runner, name, file, expected):
    assert command(runner, name, file) == expected


def test_the_logs_own_command_wins_and_gains_its_backend():
    assert (
        command("pytest", "t", own="A=1 python t.py C.t", backend="nccl")
        == "BACKEND=nccl A=1 python t.py C.t"
    )
    assert (
        command("pytest", "t", own="BACKEND=gloo python t.py", backend="nccl")
        == "BACKEND=gloo python t.py"
    )


def test_shell_syntax_from_the_log_stays_text():
    name = "t.py::test[$(touch x); `id` | 'q']"
    assert shlex.split(command("pytest", name))[-1] == name
    assert (
        command("pytest", "t", own="A=$(id) python t.py; rm `x`")
        == "A='$(id)' python 't.py;' rm '`x`'"
    )


NOTE = """KeyError: 'tile

To execute this test, run the following from the base repo dir:
    TILES_SLOW=1 python test_tiles.py -k test_split

This message can be suppressed by setting PYTORCH_PRINT_REPRO_ON_FAILURE=0'"""


@pytest.mark.parametrize(
    ("raised", "message"),
    [(NOTE.replace("\n", r"\n"), "KeyError: 'tile'"), (NOTE.replace("'", ""), "KeyError: tile")],
    ids=["in a repr", "on lines of its own"],
)
@pytest.mark.parametrize("prefix", ["", "E       "])
def test_pytorchs_own_command_is_the_rerun_and_no_part_of_the_message(raised, message, prefix):
    frames = 'Traceback (most recent call last):\n  File "t.py", line 3, in test_split\n    go()\n'
    traceback = "".join(f"{prefix}{line}\n" for line in (frames + raised).split("\n"))
    log = fold(
        "=== test session starts ===\ntest_tiles.py::test_split FAILED [100%]\n"
        f"=== FAILURES ===\n___ test_split ___\n{traceback}=== 1 failed in 0.10s ===\n".encode()
    )
    [failure] = Records(Query(log)).failures()
    assert failure.message == message
    assert failure.rerun == "TILES_SLOW=1 python test_tiles.py -k test_split"
