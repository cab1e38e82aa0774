import re

import pytest

from logtui.loading import compile_cache
from logtui.loading.compile_cache import CompileCache, keeping_compiled
from logtui.parsers.engine.matcher import Matcher
from logtui.parsers.text import patterns
from tests.test_patterns import patterns as all_patterns


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(Matcher, "cache", CompileCache())
    monkeypatch.setattr(patterns, "programs", None)
    return tmp_path / "logtui" / "databases"


def ends(word, keep=True):
    return Matcher([word], literal=True, keep=keep).find(b"jam and tea").ends.tolist()


def test_a_database_is_compiled_once(folder, monkeypatch):
    assert (ends(b"jam"), ends(b"tea")) == ([3], [11])
    monkeypatch.delattr(Matcher, "_compile")
    assert (ends(b"jam"), ends(b"tea")) == ([3], [11])


def test_what_a_user_searches_for_is_not_kept(folder):
    assert ends(b"jam", keep=False) == [3]
    assert not folder.exists()


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], bytes.swapcase])
def test_a_damaged_one_is_made_anew(folder, damage):
    ends(b"jam")
    (file,) = folder.iterdir()
    file.write_bytes(damaged := damage(file.read_bytes()))
    assert ends(b"jam") == [3]
    assert file.read_bytes() != damaged


def test_a_folder_that_cannot_be_made_costs_only_time(folder):
    folder.parent.write_text("a file is in the way")
    assert ends(b"jam") == [3]


def test_a_folder_that_others_can_write_to_is_not_read(folder):
    ends(b"jam")
    (file,) = folder.iterdir()
    folder.chmod(0o777)
    assert CompileCache().load(file.name) is None


def test_it_does_not_grow_without_end(folder, monkeypatch):
    monkeypatch.setattr(compile_cache, "MAX_FILES", 2)
    for word in (b"jam", b"and", b"tea"):
        ends(word)
    assert len(list(folder.iterdir())) == 2


def fruit():
    with keeping_compiled():
        return patterns.lazy(r"(?i)(?P<fruit>\w++) jam").match("Plum JAM")["fruit"]


def test_a_pattern_is_compiled_once(folder, monkeypatch):
    assert fruit() == "Plum"
    monkeypatch.delattr(patterns, "_program")
    monkeypatch.delattr(patterns, "re")
    assert fruit() == "Plum"


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], bytes.swapcase])
def test_damaged_programs_are_made_anew(folder, damage):
    fruit()
    (file,) = folder.iterdir()
    file.write_bytes(damaged := damage(file.read_bytes()))
    assert fruit() == "Plum"
    assert file.read_bytes() != damaged


def test_a_python_with_another_compiler_costs_only_time(folder, monkeypatch):
    monkeypatch.setattr(patterns, "_program", lambda source: ("no", "program"))
    assert fruit() == "Plum"


def test_kept_programs_give_the_patterns_that_re_makes(folder, monkeypatch):
    expected = [re.compile(source) for _, source, _ in all_patterns()]
    for is_kept in (False, True):
        with keeping_compiled(), monkeypatch.context() as without:
            without.delattr(patterns, "re")
            if is_kept:
                without.delattr(patterns, "_program")
            found = [patterns._compiled(each.pattern) for each in expected]
        assert found == expected
        assert [each.groupindex for each in found] == [each.groupindex for each in expected]
