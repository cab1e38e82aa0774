"""How parsers rank the failures that they report, the heaviest first.

This picks a test's reason among its lines, and orders a step's failures. The scorer, which chooses
the cause, is told only which of them is foremost.
"""

CONFIGURED = 96  # users know their own logs: their signatures outrank all the built-in ones
ROOT_CAUSE = 80  # from here up, a cause known for what it is: out of memory, a segfault

# A failed test's reason, by where its runner printed it.
REASON = 70
TEARDOWN_REASON = 69
EARLIER_REASON = 68  # in an attempt before the last
BESIDE_TESTS = 65  # the most that an error outside the tests weighs, where tests failed too

STATED = 60  # a compiler's error, or a time-out or crash that a runner states
SUMMARY_ROW = 55  # a failed test's row in a summary
EXPLAINS = 50  # from here up, a parser knows the failure for what it is
UNCAUGHT = 50  # an exception, or a fatal record, that ended a process
TOOL_ERROR = 48  # a build tool's own account, which a failed command's output may better
HINT = 46  # says little, but is known to belong to a failed test
MARKED = 45  # marked as an error, and no more: an annotation, a log record, a test's first line

NO_REASON = 40  # no parser knows a reason
PLAUSIBLE = 30  # the vaguest of symptoms
HEADING = 20  # only introduces the output that holds the reason
FAILED_FILE = 19  # a test file that failed with nothing failed inside it

# Wrappers.
EXIT_CODE = 30
GAVE_UP = 20
