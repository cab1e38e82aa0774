"""Settings, versions and metrics against an earlier run. The lines are written in each format."""

import json

import pytest

from tests.parsers.ci.test_github import gh
from tests.parsers.ci.test_github_results import EXIT, job, script
from tests.tui.driving import viewing


@pytest.fixture
def changes(logtui):
    def compare(old, new):
        report = json.loads(logtui(new.encode(), "--against", old.encode(), "--json"))
        return [(c["name"], c["was"], c["now"]) for c in report["setting_changes"]]

    return compare


def training(settings, loss=2.0, rate=900, steps=4):
    rows = (f"step {n}0 | loss {loss / n:.3f} | {rate} tokens/s\n" for n in range(1, steps + 1))
    return f"{settings}\n{''.join(rows)}"


@pytest.mark.parametrize(
    "dump",
    [
        "Namespace(layers=[2, 2], lr=@, name='a, b')",
        "2026-01-02 03:04:05,678 fit INFO: Namespace(lr=@)",
        "[rank0]: {'batch': 8, 'lr': @, 'amp': True}",
        "+ python fit.py --amp --batch 8 --lr @ --epochs=3",
        "lr: @",
        "{'data': {'batch': 8,\n          'shuffle': True},\n 'optim': {'lr': @}}",
        "[2026-01-02 03:04:05,678][fit][INFO] - lr: @",
        "2026-01-02 03:04:05,678 - fit - INFO - lr = @",
        "oak1:   batch ........ 8\noak1:   lr ........... @",
        "TrainingArguments(\nbf16=True,\nlr=@,\nseed=1,\n)",
        '{\n  "optimizer": {\n    "lr": @,\n    "type": "Adam"\n  }\n}',
    ],
)
def test_a_setting_in_any_kind_of_dump(changes, dump):
    old, new = (training(dump.replace("@", lr)) for lr in ("3e-4", "3e-3"))
    assert changes(old, new) == [("lr", "3e-4", "3e-3")]


def test_settings_of_one_name_are_told_apart_by_their_headings(changes):
    dump = "train:\n  size: 8\n  shuffle: true\nvalid:\n  size: {}\n"
    assert changes(dump.format(8), dump.format(16)) == [("valid.size", "8", "16")]


def test_what_always_differs_is_left_out(changes):
    dump = (
        "job_id: 77{0}\nmaster_port: 2950{0}\nhostname: oak{0}\nstart_time: 1{0}:00\n"
        "output_dir: runs/2026-01-0{0}_03-04-05\nhf_token: abcdefgh{0}\nseen: {0}\nseen: 9\n"
        "max_steps: {0}00000\nmodel_id: shop/v{0}\ndata: /data/v{0}"
    )
    old, new = (training(dump.format(n)) + f"runtime: {n}\n" for n in (1, 2))
    assert [name for name, *_ in changes(old, new)] == ["max_steps", "model_id", "data"]


@pytest.mark.parametrize(
    "statement",
    [
        "Successfully installed pear-core-1.0 till-@ plum-2",
        "#9 5.62 Successfully installed till-@",
        "Requirement already satisfied: till>=1 in ./lib (from shop) (@)",
        " + till==@",
        "Package  Version\n-------  -------\npear     2.1\ntill     @",
        "till      @     py312h0a_0    conda-forge",
        "+ till @",
        "   Compiling till v@",
        "go: downloading till v@",
        "Installing till @",
        "  - Installing till (@): Extracting archive",
        "[INFO] Downloaded from central: https://example.org/m2/shop/till/@/till-@.jar (2 kB)",
        "Currently Loaded Modules:\n  1) gcc/12.2.0   2) till/@",
        "oak1:41:41 [0] NCCL INFO till version @",
        "Setting up till:amd64 (@) ...",
    ],
)
def test_a_packages_version(changes, statement):
    old, new = (
        job(script("install", statement.replace("@", v) + "\n")) for v in ("1.2.3", "2.0.0")
    )
    assert changes(old, new) == [("till", "1.2.3", "2.0.0")]


def test_only_what_both_logs_print_can_differ(changes):
    old = "Successfully installed pip-24.0\nSuccessfully installed pip-25.0 pear-1.0\nlink  1.5\n"
    new = "Successfully installed pip-24.0 plum-1.0\nlink  2.5\n"
    assert changes(old, new) == []


def test_a_runs_failed_jobs_are_compared_with_their_namesakes(changes):
    def run(a, b, ending=""):
        logs = {
            "a": job(script("pip", f"Successfully installed pear-{a}\n")),
            "b": job(script("pip", f"Successfully installed pear-{b}\n{ending}")),
        }
        parts = ((name, "UNKNOWN STEP", log[:-1].replace("\n", "|")) for name, log in logs.items())
        return gh(*parts).decode()

    assert changes(run("1.0", "2.0"), run("1.1", "2.1", EXIT)) == [("pear", "2.0", "2.1")]


OLD = training("PyTorch version: 2.5.1\nNamespace(lr=0.001)", steps=6).encode()
NEW = training("PyTorch version: 2.6.0\nNamespace(lr=0.01)", loss=4, rate=450).encode()
SAID = (
    "lr: 0.001 → 0.01",
    "PyTorch: 2.5.1 → 2.6.0",
    "loss at step 40: 0.500 → 1",
    "40: 900 → 450",
)


def test_the_summary_says_what_changed(logtui):
    summary = logtui(NEW, "--against", OLD, "--summary")
    assert [words for words in SAID if words not in summary] == []


async def test_the_overview_says_it_too_and_leads_to_the_line():
    async with viewing(NEW, against=OLD) as driver:
        await driver.press("o")
        assert [words for words in SAID if words not in driver.screen] == []
        await driver.type("/lr:\n\n")
        assert driver.line == 2


def test_without_an_earlier_run_nothing_changed(logtui):
    assert json.loads(logtui(NEW, "--json"))["setting_changes"] == []


@pytest.mark.parametrize(
    ("limit", "notice"), [("MAX_BLOCKS", "versions are compared"), ("MAX_LINES", "settings are")]
)
def test_a_limit_on_what_is_compared_is_stated(logtui, monkeypatch, limit, notice):
    log = ("so it goes " * 20 + "\n").encode() * 1000
    assert json.loads(logtui(log, "--against", log, "--json"))["notices"] == []
    monkeypatch.setattr(f"logtui.query.comparing.differences.{limit}", 1)
    [said] = json.loads(logtui(log, "--against", log, "--json"))["notices"]
    assert said.startswith(notice)
    assert said in logtui(log, "--against", log, "--summary")
