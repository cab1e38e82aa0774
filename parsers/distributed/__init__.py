"""Who printed each line and through which library, and the tracebacks of distributed jobs."""

from logtui.parsers.distributed.ranks import Ranks
from logtui.parsers.distributed.tracebacks import Tracebacks
from logtui.parsers.rules import Parser

PARSERS: tuple[type[Parser], ...] = (Ranks, Tracebacks)
