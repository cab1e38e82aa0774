"""The rows of a long run begin alike, and must not be taken for a prefix. They are written in each
runner's format."""

import pytest

from tests.support import counts, fold

TITLES = ("adds tax", "is empty", "Rounds 2", "pays_by_card")
PLAYWRIGHT = "Running 99 tests using 1 worker"
RUNS = {
    "playwright": (PLAYWRIGHT, "  ✓  {n:3} [chromium] › e2e/a.spec.js:{n}:3 › {title} ({n}ms)"),
    "playwright on Windows": (PLAYWRIGHT, "  ok {n:3} e2e/a.spec.js:{n}:3 › {title} ({n}ms)"),
    "vitest": (" RUN  v4.1.0 /src", " ✓ src/a.test.js > {title} {n} {n}ms"),
    "gradle": ("> Task :test", "CartTest > {title} {n} PASSED"),
    "ctest": (
        "Test project /build",
        "      Start {n:2}: t{n}\n{n:2}/99 Test #{n}: t{n} ....   Passed    0.01 sec",
    ),
}


def run_of(header, row):
    return [header, *(row.format(n=n, title=TITLES[n % 4]) for n in range(1, 100))]


@pytest.mark.parametrize("prefix", ["", "Apr 12 10:00:00 "])
@pytest.mark.parametrize("runner", RUNS)
def test_every_row_is_read(runner, prefix):
    lines = "\n".join(run_of(*RUNS[runner])).split("\n")
    log = fold("".join(f"{prefix}{line}\n" for line in lines).encode())
    assert counts(log) == {"passed": 99}
    assert log.lines.text(51).strip() == lines[51].strip()


def test_playwrights_progress_keeps_its_names():
    lines = run_of(PLAYWRIGHT, "[{n}/99] [chromium] › e2e/a.spec.js:{n}:3 › {title}")
    assert fold("\n".join(lines).encode()).lines.text(51) == lines[51]
