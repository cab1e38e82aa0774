"""Diffs written in each runner's format."""

import textwrap

import pytest

from logtui.parsers.text.diffs import DiffLine, diff_lines

DIFFS = {
    "pytest": """
        E       AssertionError: assert [1, 2] == [1, 3]
        E         Full diff:
        E           [
        E         -     3,
        E         ?     ^
        E         +     2,
        E           ]
        """,
    "unittest": """
        AssertionError: Lists differ: [2] != [3]

          [1,
        -  3,
        ?  ^
        +  2,
          ]
        """,
}


def signs(text):
    texts = textwrap.dedent(text).strip("\n").split("\n")
    found = diff_lines(texts)
    return [found[index].sign if index in found else None for index in range(len(texts))]


@pytest.mark.parametrize("runner", DIFFS)
def test_pythons_diffs(runner):
    assert signs(DIFFS[runner]) == [None, None, " ", "-", "?", "+", " "]


def test_jests_diff_ends_before_its_code_frame():
    text = """
        - Expected  - 1
        + Received  + 1

          Object {
        -   "size": 3,
        +   "size": 2,
          }

          11 |   expect(cart).toEqual(wanted);
        """
    assert signs(text) == ["-", "+", None, " ", "-", "+", " ", None, None]


def test_a_unified_diff():
    assert signs("@@ -1,2 +1,2 @@\n same\n-old\n+new\nmake: *** Error 1") == [*"@ -+", None]


@pytest.mark.parametrize(
    "pair", ["Expected: 3\nReceived: 2", "  left: 3\n right: 2", "expected: 3\n     got: 2"]
)
def test_a_pair_of_values(pair):
    assert signs(pair) == ["expected", "actual"]


@pytest.mark.parametrize(
    "text", ["+ make\n- a list\n+ make test", "AssertionError\n+ rm -r build", "+---+\n-- found"]
)
def test_other_signs_are_no_diff(text):
    assert not any(signs(text))


def test_only_the_changed_words_of_like_lines_are_marked():
    assert DiffLine("-", "size: 31, kind: pear", "size: 7, kind: pear").changed_words() == [(6, 8)]
    assert DiffLine("-", "one", "quite another thing").changed_words() == []
