"""Shell completion and the man page."""

import shutil
import subprocess

import pytest

from logtui.arguments import SHELLS, make_parser
from logtui.tui.keys import KEYS
from tests.support import PROJECT

FLAGS = [flag for action in make_parser()._actions for flag in action.option_strings]


@pytest.mark.parametrize("shell", SHELLS)
def test_each_shells_script_has_every_flag(logtui, shell):
    script = logtui("--completion", shell)
    assert [flag for flag in FLAGS if flag.lstrip("-") not in script] == []


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("--su", "--summary"),
        ("--status fl", "flaky"),
        ("jo", "job.log"),
        ("--against j", "job.log"),
    ],
)
def test_bash_completes_flags_values_and_files(logtui, tmp_path, typed, offered):
    (tmp_path / "job.log").touch()
    press_tab = f'COMP_WORDS=(logtui {typed}); COMP_CWORD={len(typed.split())}; _shtab_logtui; echo "${{COMPREPLY[*]}}"'
    script = logtui("--completion", "bash") + press_tab
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == [offered]


def test_the_man_page_has_every_flag_and_key():
    page = (PROJECT / "docs" / "logtui.1").read_text(encoding="utf-8").replace("\\-", "-")
    wanted = [*(flag for flag in FLAGS if flag not in ("-h", "--help")), *(k.meaning for k in KEYS)]
    page = page.replace("\\(aq", "'")
    assert [text for text in wanted if text not in page] == [], "run `make man`"
