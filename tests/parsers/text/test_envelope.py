import itertools
import re

import pytest

from logtui.parsers.text.envelope import clean, coloured, envelope

TIME = 1767323045.0  # 2026-01-02T03:04:05Z


@pytest.mark.parametrize(
    ("prefix", "time"),
    [
        ("2026-01-02T03:04:05.0000000Z ", TIME),
        ("\ufeff2026-01-02T03:04:05Z ", TIME),
        ("build\tTest\t\ufeff2026-01-02T03:04:05.0Z ", TIME),
        ("build\tTest\t∩╗┐2026-01-02T03:04:05.0Z ", TIME),
        *(
            (f"{mark}2026-01-02T03:04:05.0Z ", TIME)
            for mark in ("ï»¿", "´╗┐", "п»ї", "?", "\ufffd")
        ),
        ("2026-01-02T11:04:05.000000000+08:00 ", TIME),
        ("2026-01-01T22:04:05-0500 ", TIME),
        ("2026-01-02T03:04:05.000000000Z stderr F ", TIME),
        ("[task 2026-01-02T03:04:05.000Z] ", TIME),
        ("[2026-01-02T03:04:05.000Z] \ufeff2026-01-02T03:04:04.1234567Z ", TIME),
        ("2026-01-02T03:04:05.000000Z 01O ", TIME),
        ("2026-01-02T03:04:05.000000Z 0aE+", TIME),
        ("\x1b_bk;t=1767323045000\x07", TIME),
        ("[2026-01-02T03:04:05.000Z] ", TIME),
        ("03:04:05  ", 3 * 3600 + 4 * 60 + 5),
        ("2026-13-45T03:04:05Z ", None),
        ("", None),
    ],
)
def test_a_prefix_is_hidden_and_gives_the_time(prefix, time):
    raw = f"{prefix}  indented\r".encode()
    assert clean(raw) == "  indented"
    assert clean(prefix.rstrip(" ").encode()) == ""
    assert envelope(raw).time == time


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (b"section_end:9:a\r\x1b[0Ksection_start:9:b[collapsed=true]\r\x1b[0KTitle", "Title"),
        (b"section_end:9:a\r", ""),
        (b"no newline travis_time:end:0a:start=1,finish=2,duration=1\r\x1b[0K", "no newline "),
        (b"\x1b[8mha:////AAAA+b==\x1b[0m[Pipeline] sh", "[Pipeline] sh"),
        (b"a\x1b_bk;t=1767323045000\x07b\r\r", "ab"),
        (b"10%\r100%\r", "100%"),
        (b"grep section_start:1:a build.log", "grep section_start:1:a build.log"),
    ],
)
def test_markers_are_hidden_and_text_is_kept(raw, text):
    assert clean(raw) == text


def test_only_colour_survives():
    assert coloured(b"\x1bc^[[31mred\x1b[0m\x1b]0;title\x07") == "\x1b[31mred\x1b[0m"


@pytest.mark.parametrize(
    ("start", "colours"),
    [
        ("\0" * 2000 + "2026-01-02T03:04:05.0Z ", ""),
        ("\x1b[0m2026-01-02T03:04:05.0Z ", "\x1b[0m"),
        ("\x1b[90m2026-01-02T03:04:05.0Z\x1b[0m ", "\x1b[90m\x1b[0m"),
        ("^[[31m[2026-01-02T03:04:05.0Z] ", "\x1b[31m"),
    ],
    ids=["NULs", "a reset", "a grey time", "a red line"],
)
def test_a_prefix_is_found_behind_colour_and_nuls(start, colours):
    raw = f"{start}text".encode()
    assert (coloured(raw), envelope(raw).time) == (f"{colours}text", TIME)


def test_a_coloured_number_is_no_prefix():
    assert clean(b"\x1b[1m20260102\x1b[0m rows") == "20260102 rows"


def test_the_short_cut_for_simple_lines_gives_what_the_plain_way_does():
    pieces = (
        *("2026-01-02T03:04:05.1234567Z ", "[2026-01-02T03:04:05Z] ", "03:04:05 ", "?", "\ufeff"),
        *("stdout F ", "01O ", "01O+", "_bk;t=1767323045000", "job\tstep\t", "\r", "\0", "é"),
        *('{"msg": "hi"}', "^[[0m", "section_end:1:a", "travis_fold:end:a", "[rank1]: ", "text"),
    )
    for parts in itertools.product(pieces, repeat=3):
        raw = "".join(parts).encode()
        assert clean(raw) == re.sub(r"\x1b\[0m", "", coloured(raw)), raw
