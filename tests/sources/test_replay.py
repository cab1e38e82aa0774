import runpy
import sys

import pytest

from tests.sources.helpers import texts, write
from tests.support import PROJECT

SCRIPT = str(PROJECT / "scripts" / "replay.py")
LOG = b"""\
2026-01-02T23:59:50.0000000Z start
2026-01-02T23:59:55.0000000Z five seconds on
no stamp
[rank1]:[E102 23:59:52.000000 a.cpp:1] out of order
2026-01-03T00:00:03.0000000Z past midnight
2026-01-03T02:00:00.0000000Z after a long \xff silence"""


def test_the_pace_is_the_logs_own_sped_up_with_long_pauses_cut():
    waits = runpy.run_path(SCRIPT)["waits"](LOG.splitlines(), speed=10, max_pause=1)
    assert list(waits) == pytest.approx([0.02, 0.5, 0.02, 0.02, 0.8, 1])


def test_every_byte_is_replayed(read):
    inputs = read(command=[sys.executable, SCRIPT, write("job.log", LOG), "--max-pause", "0"])
    assert (texts(inputs), inputs.exit_status) == ([LOG], 0)
