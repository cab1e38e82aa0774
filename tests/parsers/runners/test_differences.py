"""A failed comparison's message gives its first difference. But for Python's, which are run, the
logs are cut down from what the real tools printed."""

import subprocess
import sys

import pytest

from logtui.parsers.runners.differences import with_difference
from tests.support import causes, fold, load

PROGRAM = """
import dataclasses, unittest
def big(odd): return {f"key{n}": odd if n == 31 else n for n in range(40)}
@dataclasses.dataclass
class Jar:
    label: str
    size: int
def test_dict(): assert big(-7) == big(31)
def test_nested(): assert {"a": big(-7)} == {"a": big(31)}
def test_list(): assert list(big(-7).values()) == list(big(31).values())
def test_set(): assert set(range(40)) == set(range(41))
def test_lines(): assert "line\\n" * 30 + "two\\nend" == "line\\n" * 30 + "2\\nend"
def test_words(): assert "word " * 200 + "two" == "word " * 200 + "three"
def test_class(): assert Jar("x" * 90, 1) == Jar("x" * 90, 2)
def test_short(): assert [1, 2] == [1, 3]
class Cases(unittest.TestCase):
    maxDiff = None
    def test_dict(self): self.assertEqual(big(-7), big(31))
    def test_list(self): self.assertEqual(list(big(-7).values()), list(big(31).values()))
"""
UNITTEST = [
    "AssertionError: 'key31': -7 != 'key31': 31",
    "AssertionError: Lists differ: First differing element 31: -7 != 31",
]


def messages_of(tmp_path, *command):
    (tmp_path / "test_jars.py").write_text(PROGRAM)
    run = [sys.executable, "-m", *command]
    output = subprocess.run(run, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return [message for _, message in sorted(causes(load(output.stdout)))]


def test_pytest(tmp_path):
    assert messages_of(tmp_path, "pytest", "-vv", "-p", "no:cacheprovider")[:10] == [
        "AssertionError: {'key31': -7} != {'key31': 31}",
        "AssertionError: 'key31': -7 != 'key31': 31",
        "At index 31 diff: -7 != 31",
        "Extra items in the right set: 40",
        "AssertionError: two != 2",
        "AssertionError: …word word word two != …word word word three",
        "AssertionError: size: 1 != 2",
        "assert [1, 2] == [1, 3]",
        *UNITTEST,
    ]


def test_unittest(tmp_path):
    assert messages_of(tmp_path, "unittest")[:2] == UNITTEST


def big(odd):
    return "{" + ", ".join(f"k{n}={odd if n == 31 else n}" for n in range(99)) + "}"


WANTED, GOT = (
    "…k28=28, k29=29, k30=30, k31=31, k32=32,…",
    "…k28=28, k29=29, k30=30, k31=-7, k32=32,…",
)
SAME = "".join(f'    "k{n}": {n},\n' for n in range(9))
JS_DIFF = (
    f'\n- Expected  - 1\n+ Received  + 1\n\n  Object {{\n{SAME}-   "k9": 9,\n+   "k9": -7,\n  }}\n'
)
JS_SAID = 'expected "k9": 9, got "k9": -7'
TO_EQUAL = "expect(received).toEqual(expected) // deep equality"
RUNS = {
    "jest": (f"FAIL a.test.js\n  ● adds\n\n{TO_EQUAL}\n{JS_DIFF}", f"{TO_EQUAL}: {JS_SAID}"),
    "vitest": (
        " RUN  v4.1.0 /src\n FAIL  a.test.js > adds\n"
        f"AssertionError: expected {{ k0: +0, …(9) }} to deeply equal {{ k0: +0, …(9) }}\n{JS_DIFF}",
        f"AssertionError: {JS_SAID}",
    ),
    "playwright": (
        f"Running 1 test using 1 worker\n  1) a.spec.js:1:1 › adds\n\nError: {TO_EQUAL}\n{JS_DIFF}",
        f"Error: {TO_EQUAL}: {JS_SAID}",
    ),
    "go-cmp": (
        "--- FAIL: TestA (0.00s)\n    a_test.go:6: mismatch (-got +want):\n"
        '          map[string]int{\n        - \t"k": -7,\n        + \t"k": 31,\n          }\nFAIL\n',
        'a_test.go:6: mismatch (-got +want): expected "k": 31, got "k": -7',
    ),
    "testify": (
        "--- FAIL: TestA (0.00s)\n    a_test.go:5: \n        \tError:      \tNot equal: \n"
        "        \t            \texpected: 12\n        \t            \tactual  : 11\n"
        "        \tTest:       \tTestA\nFAIL\n",
        "Error: Not equal: expected: 12 actual : 11",
    ),
    "cargo": (
        "running 1 test\ntest a::b ... FAILED\n\nfailures:\n\n---- a::b stdout ----\n"
        "thread 'a::b' panicked at src/lib.rs:7:24:\nassertion `left == right` failed\n"
        f"  left: {big(-7)}\n right: {big(31)}\nstack backtrace:\n",
        f"assertion `left == right` failed left: {GOT} right: {WANTED}",
    ),
    "surefire": (
        "[INFO]  T E S T S\n[ERROR] Tests run: 1, Failures: 1, Errors: 0, Skipped: 0, "
        "Time elapsed: 0.1 s -- in a.B\n[ERROR] a.B.c -- Time elapsed: 0.1 s <<< FAILURE!\n"
        f"AssertionFailedError: expected: <{big(31)}> but was: <{big(-7)}>\n\tat a.B.c(B.java:3)\n",
        f"AssertionFailedError: expected: {WANTED} but was: {GOT}",
    ),
    "googletest": (
        "[ RUN      ] Jar.Lid\na.cc:4: Failure\nValue of: full\n  Actual: false\nExpected: true\n"
        "[  FAILED  ] Jar.Lid (0 ms)\n",
        "Value of: full Actual: false Expected: true",
    ),
    "minitest": (
        "Run options: --seed 1\n  1) Failure:\nJarTest#test_a [a.rb:4]:\n--- expected\n+++ actual\n"
        f"@@ -1 +1 @@\n-{big(31)}\n+{big(-7)}\n",
        f"expected {WANTED}, got {GOT}",
    ),
    "rspec": (
        "Failures:\n  1) Jar fills\n     Failure/Error: expect(a).to eq(b)\n\n"
        "       expected: {1=>1, ...9=>9}\n            got: {1=>1, ...9=>9}\n\n       Diff:\n"
        "       @@ -3,3 +3,3 @@\n        4 => 4,\n       -5 => 5,\n       +5 => -7,\n",
        "5 => 5 != 5 => -7",
    ),
    "phpunit": (
        "PHPUnit 9.6.7 by Sebastian Bergmann.\nThere was 1 failure:\n1) JarTest::testA\n"
        "Failed asserting that two arrays are equal.\n--- Expected\n+++ Actual\n@@ @@\n"
        "     'a' => 1\n-    'b' => 2\n",
        "Failed asserting that two arrays are equal: missing 'b' => 2",
    ),
}


@pytest.mark.parametrize("runner", RUNS)
def test_other_runners(runner):
    log, message = RUNS[runner]
    assert causes(fold(log.encode()))[0][1] == message


def test_rusts_pretty_assertions_as_written_in_its_format():
    lines = [
        "assertion failed",
        "",
        "Diff < left / right > :",
        " Jar {",
        "<  size: 1,",
        ">  size: 2,",
    ]
    assert with_difference(lines[0], lines) == "assertion failed: size: 1 != size: 2"


def test_a_long_title_leaves_room_for_the_difference():
    lines = [f"AssertionError: {'too long ' * 99}", "At index 3 diff: 1 != 2"]
    message = with_difference(lines[0], lines)
    assert message.endswith("long…: At index 3 diff: 1 != 2")
    assert len(message) < 200


def test_a_list_is_no_diff():
    lines = ["AssertionError: these are late", "- plums", "- pears"]
    assert with_difference(lines[0], lines) == lines[0]


def test_a_word_is_never_cut_in_two():
    """Half of a secret could not be masked."""
    one, other = (f"{'a ' * 99}token={'x' * 99}{end}" for end in "12")
    message = with_difference(f"{one} != {other}", [])
    assert message == f"…a a a token={'x' * 99}1 != …a a a token={'x' * 99}2"
