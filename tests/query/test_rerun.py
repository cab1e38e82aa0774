import shlex

import pytest

from logtui.model.lines import Lines
from logtui.model.status import Kind, Status
from logtui.model.tree import Tree
from logtui.query.rerun import rerun_command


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
