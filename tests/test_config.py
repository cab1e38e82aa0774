import subprocess
import sys

import pytest

from logtui.config import MAX_CONFIG_BYTES, ConfigError, load_setup
from logtui.parsers.registry import BUILT_IN
from tests.support import PROJECT, causes, fold, load, outline

VERSION_1 = PROJECT / "tests" / "data" / "config-version-1.toml"


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home"))


@pytest.fixture
def configure(tmp_path):
    def configure(text):
        (tmp_path / "my.toml").write_text(text, encoding="utf-8")
        return load_setup("my.toml")._replace(safety_net=False)

    return configure


@pytest.mark.parametrize(
    "dress",
    [
        lambda line: line,
        lambda line: f"2026-01-02T03:04:05.0000000Z {line}\r",
        lambda line: f"{line[:2]}\x1b[1m{line[2:]}\x1b[0m",
        lambda line: f'{{"log":"{line}\\n","stream":"stdout"}}'.replace(">", r"\u003e"),
    ],
    ids=["bare", "timestamp", "colour", "docker"],
)
def test_a_version_1_file(configure, dress):
    lines = [
        "==> prepare",
        "BEGIN MIGRATION 7",
        "END MIGRATION",
        "telemetry: licence server refused",
        "==> solve",
        "node-a/0 | Peer went away",
        "node-b/12 | license server refused us",
    ]
    log = fold("".join(f"{dress(line)}\n" for line in lines), configure(VERSION_1.read_text()))
    assert outline(log, lines=True) == [
        "section prepare 1,4",
        "  section migration 2-3",
        "section solve 5-7",
    ]
    assert [(f.line + 1, f.kind, f.role, f.ranks) for f in log.outcome.failures] == [
        (7, "licence", "cause", (12,)),
        (6, "custom", "symptom", ()),
    ]
    assert log.outcome.failures[0].evidence == "All seats are taken."
    assert log.tree.speakers.ranks() == [0, 12]


def test_a_group_that_never_ends_leaves_the_log_incomplete(configure):
    assert (
        fold("BEGIN MIGRATION\n", configure(VERSION_1.read_text())).outcome.verdict == "incomplete"
    )


@pytest.mark.parametrize(
    "noise",
    ['{"level": "fatal", "msg": "telemetry is down"}', "telemetry.c:3:1: error: expected ';'", "fatal: telemetry failed"],
)  # fmt: skip
def test_an_ignored_line_is_never_a_failure(configure, noise):
    text = (
        f"##[group]Run make\n##[endgroup]\n{noise}\n##[error]Process completed with exit code 2.\n"
    )
    assert causes(fold(text))[0][0] == 3
    assert [line for line, _ in causes(fold(text, configure(VERSION_1.read_text())))] == [4]


@pytest.mark.parametrize(
    "log",
    [
        (PROJECT / "sample_logs" / "slurm-hang.log").read_bytes(),
        (PROJECT / "sample_logs" / "torchrun-hang.log").read_bytes(),
        b"slurmstepd: error: Detected 1 oom_kill event in StepId=7.0.\n",
        b"##[group]Run make\n##[endgroup]\n##[error]Process completed with exit code 2.\n",
    ],
    ids=["slurm", "torchrun", "oom", "github"],
)
def test_ignoring_every_line_hides_no_stated_ending(configure, log):
    assert (
        load(log, configure("version = 1\n[[ignore]]\npattern = '.'")).outcome.verdict == "failed"
    )


def test_an_ignored_ending_gives_way_to_another(configure):
    log = "srun: error: oak1: task 0: Segmentation fault\nState: TIMEOUT (exit code 0)\n"
    assert causes(fold(log))[0][0] == 1
    assert causes(fold(log, configure("version = 1\n[[ignore]]\npattern = 'Segm'")))[0][0] == 2


@pytest.mark.parametrize("first", ["telemetry", "disk"])
def test_an_ignored_exception_in_a_chain_leaves_the_other(configure, first):
    raised = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\nOSError: {}\n'.format
    chain = "\nDuring handling of the above exception, another exception occurred:\n\n"
    text = raised(first) + chain + raised("disk" if first == "telemetry" else "telemetry")
    log = fold(text, configure(VERSION_1.read_text()))
    assert [failure.message for failure in log.tree.candidates] == ["OSError: disk"]


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        (r"\Aa[$^]b\z", b"a$b"),
        (r"[^]$]x\$$", b"ax$"),
        (r"\Q^$(?P<a>", b"^$(?P<a>"),
        (r"^[[:^alpha:]$]\p{^Greek}", b"$a"),
        (r"^café", b"caf\xe9"),
        (r"^done\b", b"working\rdone"),
        (r"^$", b""),
    ],
)
def test_patterns_match_the_displayed_text(configure, pattern, line):
    setup = configure(f"version = 1\n[[failure]]\npattern = '{pattern}'")
    stamp = b"2026-01-02T03:04:05Z "
    assert [n for n, _ in causes(fold(stamp + b"-\n" + stamp + line + b"\r\n", setup))] == [2]


def test_a_pattern_cannot_backtrack(configure):
    setup = configure("version = 1\n[[failure]]\npattern = '^(a+)+$'")
    assert [n for n, _ in causes(fold("a" * 5000 + "!\naaa\n", setup))] == [2]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "version: start the file with `version = 1`"),
        ("version = true", "version: start"),
        ("version = 2\nnew = 1", "version: needs a newer logtui"),
        ("version = ", "is not valid TOML"),
        ("#" * (MAX_CONFIG_BYTES + 1), "is larger than 256 KiB"),
        ("version = 1\ngroups = 1", "groups: unknown key; expected version, group,"),
        ("version = 1\n[group]\nstart = 'a'", "group: write each entry under [[group]]"),
        ("version = 1\n[[group]]\nstart = 'a'\n[[group]]\nend = 'b'", "group[2].start: is missing"),
        ("version = 1\n[[ignore]]\npattern = 3", "ignore[1].pattern: must be a string"),
        ("version = 1\n[[ignore]]\npattern = '(?=a)'", "ignore[1].pattern: is not an RE2 pattern"),
        ("version = 1\n[[ignore]]\npattern = 'a|'", "ignore[1].pattern: matches every line"),
        (f"version = 1\n[[ignore]]\npattern = '{'a' * 1001}'", "ignore[1].pattern: is longer than"),
        ("version = 1\n[[ignore]]\npattern = '\\pL{50}'", "ignore[1].pattern: is too large"),
        ("version = 1\n" + "[[ignore]]\npattern = 'a'\n" * 101, "ignore: has more than 100"),
        ("version = 1\n[[rank]]\npattern = 'r(\\d)'", "rank[1].pattern: must capture"),
        ("version = 1\n[[failure]]\npattern = 'a'\nrole = 'x'", "failure[1].role: must be"),
        ("version = 1\n[[failure]]\npattern = 'a'\nkind = 'A b'", "failure[1].kind: must be"),
        ('version = 1\n"a\\n\\u001bc" = 1', "a : unknown key"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_names_the_file_and_the_key(configure, capfd, text, problem):
    with pytest.raises(ConfigError) as error:
        configure(text)
    assert str(error.value).startswith(f"my.toml: {problem}")
    assert str(error.value).isprintable()
    assert capfd.readouterr() == ("", "")


def test_where_the_file_is_looked_for(tmp_path):
    def blamed(path=None):
        with pytest.raises(ConfigError) as error:
            load_setup(path)
        return str(error.value).partition(": ")[0]

    assert load_setup(None) == BUILT_IN
    own = tmp_path / "home" / "logtui" / "config.toml"
    own.parent.mkdir(parents=True)
    own.touch()
    assert blamed() == str(own)
    (tmp_path / ".logtui.toml").touch()
    assert blamed() == ".logtui.toml"
    assert blamed("absent.toml") == "absent.toml"


def test_with_no_file_nothing_is_imported():
    code = "import sys, logtui.config as c; c.load_setup(None); print({'re2', 'tomllib', 'orjson'} & set(sys.modules))"
    code = f"import sys; sys.path.insert(0, {str(PROJECT)!r}); {code}"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_an_ignored_error_does_not_make_a_log_pass(configure):
    green = "===== test session starts =====\nt.py::test_a PASSED\n===== 1 passed in 0.10s =====\n"
    crash = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nKeyError: 1\n'
    everything = configure("version = 1\n[[ignore]]\npattern = '.'")
    assert fold(green + crash).outcome.verdict == "failed"
    assert fold(green + crash, everything).outcome.verdict == "unknown"
    assert fold(green, everything).outcome.verdict == "passed"
