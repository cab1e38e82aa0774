"""The command line."""

import argparse
import json

from logtui.log import Log
from logtui.model.speakers import BACKENDS
from logtui.model.status import STATUSES, Kind
from logtui.parsers.folder import Setup
from logtui.sources.opening import open_inputs


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("logs", nargs="+")
    parser.add_argument("--json", action="store_true")
    log = Log(open_inputs(parser.parse_args().logs), Setup(safety_net=False)).load()
    tree = log.tree
    assert log.outcome
    libraries = set(tree.speakers.library_of_line.array.tolist()) - {0}
    report = {
        "verdict": log.outcome.verdict,
        "counts": {s.label: tree.counts(0)[s] for s in STATUSES[1:]},
        "ranks": tree.speakers.ranks(),
        "backends": sorted({*tree.backends.values(), *(BACKENDS[i - 1] for i in libraries)}),
        "tests": [
            {"id": tree.name(t), "status": tree.status(t).label, "run": tree.run(t)}
            for t in tree.of_kind(Kind.TEST).tolist()
        ],
        "failures": [
            {**f._asdict(), "line": log.lines.locate(f.line)[1]} for f in log.outcome.failures
        ],
    }
    print(json.dumps(report))
    return 0
