import random

import pytest

from logtui.parsers.text.envelope import clean
from logtui.query.filtering.line_masks import LineMask
from logtui.query.filtering.pattern import MAX_PATTERN, Pattern, PatternError
from tests.support import follow

STAMP = "2026-01-02T03:04:05.1234567Z "
LINES = [
    f"{STAMP}Error: disk full\r",
    f"{STAMP}\x1b[31mFAILED\x1b[0m test_a[cuda-1]",
    "^[[1mbold^[[0m error",
    "10%\r100% done",
    "café au lait",
    "a\x00b\x08c",
    '{"level": "info", "message": "loss \\u003c 1"}',
    "",
    "x" * 300,
]
DATA = "".join(line + "\n" for line in LINES).encode() + b"caf\xe9 noir\n"


@pytest.mark.parametrize(
    ("pattern", "lines"),
    [
        ("error", [0, 2]),
        ("Error", [0]),
        ("^error", [0]),
        ("full$", [0]),
        ("FAILED test", [1]),
        ("bold error", [2]),
        ("2026", []),
        ("31m", []),
        ("10%", []),
        ("caf. ", [4, 9]),
        ("CAFÉ|café", [4, 9]),
        ("abc", [5]),
        ("loss < 1", [6]),
        ("^$", [7]),
        ("x{200}", [8]),
        (r"\bfull\b", [0]),
        (r"full\s+\S", []),
    ],
)
def test_a_pattern_matches_the_displayed_text(pattern, lines):
    assert list(Pattern(pattern).lines(DATA)) == lines


@pytest.mark.parametrize(
    "between", ["\x1b[4:3m", "\x1b[2K\x1b[1A", "␛[0m", "\x1b[8mha:////4Abc=\x1b[0m"]
)
def test_a_match_runs_across_what_is_not_displayed(between):
    assert list(Pattern("by ada").lines(f"x\nstarted by {between}ada\n".encode())) == [1]


def test_a_literal_has_no_special_characters():
    assert list(Pattern("test_a[cuda-1]", literal=True).lines(DATA)) == [1]
    assert list(Pattern("é", literal=True).lines(DATA)) == [4, 9]


@pytest.mark.parametrize("seed", range(5))
def test_the_sieve_never_loses_a_match(seed):
    rng = random.Random(seed)
    atoms = [
        *"aeorx .^$|",
        r"\w",
        r"\S",
        r"\d",
        r"\W",
        "[^a]",
        "[a-f]",
        ".*",
        "l+",
        "(d|f)",
        r"\b",
        "c?",
    ]
    texts = [clean(raw) for raw in DATA.split(b"\n")[:-1]]
    for _ in range(60):
        pattern = Pattern("".join(rng.choices(atoms, k=rng.randrange(1, 5))))
        plainly = [index for index, text in enumerate(texts) if pattern.first_span(text)]
        assert list(pattern.lines(DATA)) == plainly, pattern.text


def test_a_pattern_that_would_backtrack_is_linear():
    assert list(Pattern("(x+x+)+y").lines(b"x" * 100_000 + b"\n")) == []


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("[rank1", "missing ]"),
        ("a(?=b)", "not supported"),
        (r"(a)\1", "not supported"),
        ("a" * (MAX_PATTERN + 1), "at most"),
    ],
)
def test_a_bad_pattern_says_why(pattern, reason):
    with pytest.raises(PatternError, match=reason):
        Pattern(pattern)


def test_marks_follow_a_growing_last_line():
    marks, seen = None, []
    for log in follow([b"one\nstep", b" 2\nstep", b"\n"]):
        marks = marks or LineMask(log, Pattern("step$").lines)
        seen.append(marks.finish().mask.tolist())
    assert seen == [[False, True], [False, False, True], [False, False, True]]
