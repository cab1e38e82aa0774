"""Print a log at its own pace, to watch logtui follow it.

    logtui -- python scripts/replay.py LOG

The pace comes from the log's timestamps, sped up and with long pauses cut. A log without
timestamps is printed evenly.
"""

import argparse
import os
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

DAY_SECONDS = 24 * 60 * 60
# CI systems stamp hundreds of lines at once; this gives the eye something to follow.
LINE_SECONDS = 0.02
# However long the log is, those short waits add up to no more than this.
MAX_LINE_SECONDS_IN_ALL = 20.0
# A time further into a line is part of what it says.
STAMP_WITHIN_BYTES = 160
TIME_OF_DAY = re.compile(rb"(?<![\d:])([01]\d|2[0-3]):([0-5]\d):([0-5]\d(?:\.\d{1,9})?)")


def waits(lines: list[bytes], speed: float, max_pause: float) -> Iterator[float]:
    """The seconds to wait before each line."""
    least = min(LINE_SECONDS, MAX_LINE_SECONDS_IN_ALL / max(len(lines), 1), max_pause)
    latest = None
    for line in lines:
        gap = 0.0
        if stamp := TIME_OF_DAY.search(line, 0, STAMP_WITHIN_BYTES):
            now = int(stamp[1]) * 3600 + int(stamp[2]) * 60 + float(stamp[3])
            gap = 0.0 if latest is None else (now - latest) % DAY_SECONDS
            if gap > DAY_SECONDS / 2:  # ranks' lines come out of order
                gap = 0.0
            else:
                latest = now
        yield max(min(gap / speed, max_pause), least)


def main() -> None:
    parser = argparse.ArgumentParser(description="Print a log at its own pace.")
    parser.add_argument("log", type=Path)
    parser.add_argument("--speed", type=float, default=10, help="times as fast (default: 10)")
    parser.add_argument("--max-pause", type=float, default=1, help="in seconds (default: 1)")
    options = parser.parse_args()
    if not (options.speed > 0 and options.max_pause >= 0):
        parser.error("--speed must be above 0, and --max-pause at least 0")
    try:
        with options.log.open("rb") as file:
            lines = file.readlines()
    except OSError as error:
        parser.exit(2, f"{options.log}: {error.strerror}\n")
    due = time.monotonic()
    try:
        for line, wait in zip(lines, waits(lines, options.speed, options.max_pause), strict=True):
            due += wait
            time.sleep(max(due - time.monotonic(), 0))
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()
    except BrokenPipeError:  # or Python would complain as it flushes on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
