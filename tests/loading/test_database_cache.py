import pytest

from logtui.loading import database_cache
from logtui.loading.database_cache import DatabaseCache
from logtui.parsers.engine.matcher import Matcher


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(Matcher, "cache", DatabaseCache())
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
    assert DatabaseCache().load(file.name) is None


def test_it_does_not_grow_without_end(folder, monkeypatch):
    monkeypatch.setattr(database_cache, "MAX_FILES", 2)
    for word in (b"jam", b"and", b"tea"):
        ends(word)
    assert len(list(folder.iterdir())) == 2
