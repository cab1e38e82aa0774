import shlex

import pytest

from logtui.model.lines import Lines
from logtui.model.status import Kind, Status
from logtui.model.tree import Tree
from logtui.query.failures.rerun import rerun_command
from logtui.query.query import Query
from logtui.query.records import facts
from logtui.query.secrets.masking import Secrets
from tests.support import fold

ANY = "-Dsurefire.failIfNoSpecifiedTests=false"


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
        ("pytest", "test_only_a_title", "", None),
        ("unittest", "unittest.loader._FailedTest.test_a", "", "python -m unittest test_a"),
        ("unittest", "A new cart is empty.", "", None),
        ("go", "TestA/x.y", "shop.dev/cart", r"go test shop.dev/cart -run '^TestA$/^x\.y$'"),
        ("go", "TestA", "cart", "go test ./... -run '^TestA$'"),
        ("go", "TestA", "go package", "go test ./... -run '^TestA$'"),
        ("cargo", "cart::adds", "", "cargo test --workspace -- --exact cart::adds"),
        ("cargo", "src/lib.rs - Cart<T>::add (line 1)", "", "cargo test --workspace --doc -- Cart"),
        ("cargo", "src/lib.rs - (line 1)", "", "cargo test --workspace --doc -- src/lib.rs"),
        ("nextest", "shop cart::adds", "", "cargo nextest run --workspace -- --exact cart::adds"),
        ("maven", "shop.CartTest.adds(int)[2]", "", f"mvn test '-Dtest=shop.CartTest*#adds' {ANY}"),
        ("maven", "shop.DbTest", "", f"mvn test -Dtest=shop.DbTest {ANY}"),
        ("jest", "cart › adds", "a.test.js", "npx jest a.test.js -t '^cart adds$'"),
        ("jest", "adds", "[id]/a.js", r"npx jest '\[id\]/a.js' -t '^adds$'"),
        ("vitest", "[web] a.js > adds", "a.js", "npx vitest run a.js --project=web -t 'adds$'"),
        ("ctest", "cart", "", "ctest --output-on-failure -R '^cart$'"),
        ("vitest", "a.js > cart > adds", "a.js", "npx vitest run a.js -t 'cart (> )?adds$'"),
        (
            "playwright",
            "[ff] › a+b.spec.js:4:3 › adds",
            "a+b.spec.js",
            r"npx playwright test 'a\+b.spec.js:4' --project=ff",
        ),
        (
            "playwright",
            "shared.js:4:3 › cart › adds @slow",
            "shared.js",
            "npx playwright test '--grep=cart.*adds'",
        ),
        ("dotnet", "Adds the tax", "", None),
        ("gradle", "DbTest > initializationError", "", "./gradlew test --tests 'DbTest*'"),
        (
            "phpunit",
            "A::testB#2",
            "",
            "vendor/bin/phpunit --filter '/^A::testB with data set #2$/'",
        ),
        (
            "phpunit",
            "A::testB@low tax",
            "",
            "vendor/bin/phpunit --filter '/^A::testB with data set \"low tax\"$/'",
        ),
        ("ginkgo", "Cart [db] adds [fast, eu]", "", "ginkgo -r '--focus=Cart.*adds'"),
        ("ginkgo", "[BeforeSuite]", "", None),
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
    [failure] = facts(query := Query(log), Secrets(query))["failures"]
    assert failure.message == message
    assert failure.rerun == "TILES_SLOW=1 python test_tiles.py -k test_split"
