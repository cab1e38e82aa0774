"""No report holds a secret, or half of one."""

import json
import sys

import orjson
import pytest

import logtui as api
from tests.logs import pytest_run, stamped
from tests.support import as_bytes
from tests.tui.driving import viewing

SECRET = "Zq7Lm2Xv9Rt4Kp8Wn3Bc6Hd1Jf5Gs0Ya2Ue7"
REPORTS = ["--summary", "--markdown", "--junit", "--json", "--excerpt"]
LEAKY = stamped(
    f"##[group]Run curl -H 'Authorization: token {SECRET}' example.org\n##[endgroup]\n".encode()
    + pytest_run({f"test_a[ghp_{SECRET}]": "FAILED"}, f"OSError: https://bot:{SECRET}@example.org")
    + b"##[error]Process completed with exit code 1.\n"
)


def pieces_in(text):
    return [SECRET[at : at + 4] for at in range(len(SECRET) - 3) if SECRET[at : at + 4] in text]


@pytest.mark.parametrize("report", REPORTS)
def test_reports_mask_and_count(logtui, report):
    text = logtui(LEAKY, report)
    assert not pieces_in(text)
    assert "2 secrets masked" in text or '"secrets_masked":2' in text
    assert SECRET in logtui(LEAKY, report, "--show-secrets")


def test_lines_are_the_log_as_it_is(logtui):
    assert SECRET in logtui(LEAKY, "--lines")


def test_read_masks(tmp_path):
    (path := tmp_path / "job.log").write_bytes(LEAKY)
    report = api.read(path)
    assert (pieces_in(repr(report)), report.secrets_masked) == ([], 2)
    assert report.failures[0].message == "OSError: https://bot:***@example.org"
    assert SECRET in api.read(path, show_secrets=True).failures[0].rerun


@pytest.mark.parametrize("report", REPORTS)
def test_a_commands_own_words_are_masked(logtui, report):
    command = [sys.executable, "-c", "raise OSError('no')", f"--token={SECRET}"]
    assert not pieces_in(logtui(report, "--", *command, status=1))


def test_an_error_is_masked(logtui):
    assert not pieces_in(logtui(f"no-such/token={SECRET}", status=2))


@pytest.mark.parametrize("secret", [f"hf_{SECRET}", f"db://app:{SECRET}@db", f"password={SECRET}"])
@pytest.mark.parametrize("where", [160, 460, 680, 700])
def test_no_half_is_left_where_a_message_was_cut(logtui, secret, where):
    words = "so it goes " * 100
    message = f"RuntimeError: {words[:where]} {secret} {words[where:1000]}"
    traceback = f'Traceback (most recent call last):\n  File "a.py", line 1, in f\n{message}\n'
    for log in (traceback.encode(), pytest_run({"test_a": "FAILED"}, message)):
        assert not pieces_in(logtui(log, "--json"))


def test_no_half_is_left_where_a_steps_name_was_cut(logtui):
    log = f"##[group]Run echo {'a ' * 48} hf_{SECRET}\n##[endgroup]\nhello\n"
    assert not pieces_in(logtui(stamped(log), "--json"))


@pytest.mark.parametrize("report", ["--markdown", "--junit"])
def test_the_lines_of_a_private_key_are_masked(logtui, report):
    key = "".join(f"{(SECRET * 2)[at : at + 64]}\n" for at in range(5))
    log = as_bytes(
        f"##[group]Run deploy\n##[endgroup]\n-----BEGIN PRIVATE KEY-----\n{key}Zq7Lm2==\n"
        "-----END PRIVATE KEY-----\nerror: bad key\n##[error]Process completed with exit code 1.\n"
    )
    text = logtui(log, report)
    assert ("END PRIVATE KEY" in text, pieces_in(text)) == (True, [])
    assert "1 secret masked" in text


def test_a_report_without_secrets_does_not_speak_of_them(logtui):
    log = pytest_run({"test_a": "FAILED"})
    assert "secret" not in logtui(log, "--summary")
    assert json.loads(logtui(log, "--json"))["secrets_masked"] == 0


@pytest.mark.parametrize(
    "keys", [["y"], ["Y"], ["f", "y"], ["f", "Y"], ["o", "j", "y"]], ids="".join
)
async def test_what_is_copied_is_masked(keys, monkeypatch):
    monkeypatch.setattr("logtui.tui.system.export.to_system_clipboard", lambda text: None)
    async with viewing(LEAKY) as ui:
        assert pieces_in(ui.screen)
        await ui.press(*keys)
        assert "***" in ui.app.clipboard, ui.screen
        assert not pieces_in(ui.app.clipboard)
        assert "masked" in ui.screen


def test_each_harmless_test_is_serialised_once(logtui, monkeypatch):
    """A log can name millions."""
    dumped, dumps = [], orjson.dumps
    monkeypatch.setattr(orjson, "dumps", lambda value: dumped.append(value) or dumps(value))
    logtui(pytest_run({f"test_{n}": "PASSED" for n in range(50)}), "--json")
    assert len([value for value in dumped if isinstance(value, api.Test)]) == 50
