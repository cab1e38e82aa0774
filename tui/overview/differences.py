"""What changed since `--against`: settings, versions, and metrics at the same step."""

from collections.abc import Iterator
from functools import partial

from logtui.query.comparing.differences import Difference, known_differences
from logtui.tui.drawing import styles
from logtui.tui.lists.foldable import Entry
from logtui.tui.overview.scene import Scene, label

# Under each heading, the rest are folded into one row.
MAX_SHOWN = 4


def entries(scene: Scene) -> Iterator[Entry]:
    for heading, found in known_differences(scene.query.baseline).by_heading().items():
        yield from (_entry(scene, each) for each in found[:MAX_SHOWN])
        if rest := found[MAX_SHOWN:]:
            more = [label("Changed"), (f"{len(rest):,} more {heading.lower()}", styles.DIM)]
            yield Entry(more, inner=partial(map, partial(_entry, scene), rest), key=heading)


def _entry(scene: Scene, difference: Difference) -> Entry:
    name, was, now, line = difference
    left = [label("Changed"), (f"{name}: ", styles.YELLOW), (f"{was} → {now}", styles.PLAIN)]
    return Entry(left, choose=scene.going_to(line), key=(name, line))
