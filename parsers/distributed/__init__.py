"""Who printed each line and through which library, and the tracebacks of distributed jobs."""

from logtui.parsers.distributed.backends import Backends
from logtui.parsers.distributed.backtraces import Backtraces
from logtui.parsers.distributed.folds import Folds
from logtui.parsers.distributed.launchers import Launchers
from logtui.parsers.distributed.ranks import Ranks
from logtui.parsers.distributed.repeats import Repeats
from logtui.parsers.distributed.tracebacks import Tracebacks
from logtui.parsers.rules import Parser

# They finish in this order: traces get their speakers, speakers their ranks, then come the folds.
PARSERS: tuple[type[Parser], ...] = (
    Ranks,
    Tracebacks,
    Backtraces,
    Launchers,
    Backends,
    Repeats,
    Folds,
)
