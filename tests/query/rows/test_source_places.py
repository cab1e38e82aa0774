import pytest

from logtui.query.query import Query
from logtui.query.rows.row import Row, What
from logtui.query.rows.source_places import places_for, places_in, within_library
from tests.logs import RED_JOB
from tests.support import load


@pytest.mark.parametrize(
    ("text", "path", "line"),
    [
        ('[rank1]:   File "/my app/cart.py", line 12, in total', "/my app/cart.py", 12),
        ("shop/cart.py:12: in total", "shop/cart.py", 12),
        ("src/cart.c:12:7: error: expected ';'", "src/cart.c", 12),
        ("thread 'main' panicked at src/main.rs:12:5:", "src/main.rs", 12),
        ("    at total (file:///app/cart.mjs:12:7)", "/app/cart.mjs", 12),
        ("\tat shop.Cart.total(Cart.java:12)", "Cart.java", 12),
        (r"D:\a\shop\cart.cs(12,7): error CS0103", r"D:\a\shop\cart.cs", 12),
        (r"   at Shop.Total() in C:\shop\cart.cs:line 12", r"C:\shop\cart.cs", 12),
        ("make: *** [Makefile:12: all] Error 1", "Makefile", 12),
    ],
)
def test_each_tools_way_of_naming_a_place(text, path, line):
    (place,) = places_in(text)
    assert (place.path, place.line, text[place.start :].startswith(path)) == (path, line, True)


@pytest.mark.parametrize("text", ["at 10:42:07", "gpu-005:41:41 [0]", "http://example.org:80/a"])
def test_what_is_no_place(text):
    assert list(places_in(text)) == []


@pytest.mark.parametrize(
    ("path", "inside"),
    [
        ("/opt/venv/lib/python3.12/site-packages/torch/nn.py", "torch/nn.py"),
        ("/usr/lib/python3.12/json/decoder.py", "json/decoder.py"),
        ("/app/node_modules/a/node_modules/b/index.js", "b/index.js"),
        ("/home/me/shop/lib/cart.py", None),
    ],
)
def test_libraries_are_told_from_the_users_code(path, inside):
    assert within_library(path) == inside


def first_place(log):
    query = Query(load(log))
    return next(places_for(query, Row(What.LINE, query.failures[0].line)))[:2]


def test_a_pytest_failure_stands_for_the_place_after_it():
    assert first_place(RED_JOB) == ("tests/test_cart.py", 12)


def test_an_exception_stands_for_the_users_innermost_frame():
    log = """\
        Traceback (most recent call last):
          File "/app/main.py", line 3, in <module>
            run()
          File "/app/cart.py", line 9, in run
            json.loads("")
          File "/usr/lib/python3.12/json/decoder.py", line 355, in raw_decode
            raise JSONDecodeError("Expecting value", s, err.value) from None
        json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)
    """
    assert first_place(log) == ("/app/cart.py", 9)
