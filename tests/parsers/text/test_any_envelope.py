"""Any format inside any envelope gives the same facts."""

from functools import cache

import pytest

from tests.ranked import libraries, who
from tests.support import RECORDED, SAMPLES, counts, load, statuses
from tests.wrapping import ENVELOPES, wrapped


def conclusions(data):
    log = load(data)
    failures = [(f.line, f.message, f.kind, f.ranks) for f in log.outcome.failures]
    return log.outcome.verdict, counts(log), statuses(log), failures, who(log), libraries(log)


@cache
def bare(sample):
    return conclusions(sample.read_bytes())


@pytest.mark.parametrize("envelope", ENVELOPES)
@pytest.mark.parametrize("sample", [*SAMPLES, *RECORDED], ids=lambda path: path.name)
def test_a_sample_reads_the_same_in_any_envelope(sample, envelope):
    assert conclusions(wrapped(sample.read_bytes(), envelope)) == bare(sample)
