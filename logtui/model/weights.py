"""The one scale on which failures are weighed. Among those of one role, the heaviest comes first.

The tables of signatures and of CI systems' messages place their rows between these marks.
"""

CONFIGURED = 96  # users know their own logs: their signatures outrank all the built-in ones
CRASH = 85  # a signal that only a fault raises
ROOT_CAUSE = 80  # from here up, a cause known for what it is: out of memory, a segfault
KILL = 72  # SIGKILL, from no one known

# A failed test's reason, by where its runner printed it.
REASON = 70
TEARDOWN_REASON = 69
EARLIER_REASON = 68  # in an attempt before the last
BESIDE_TESTS = 65  # the most that an error outside the tests weighs, where tests failed too

STATED = 60  # a compiler's error, or a time-out or crash that a runner states
SILENT_EXIT = 58  # a worker that left with no error of its own, while the others lost it
OUTSIDE_SIGNAL = 57  # a SIGTERM that its launcher did not send
CERTAIN = 55  # from here up, a failure is known for what it is, in whichever step it lies
SUMMARY_ROW = 55  # a failed test's row in a summary
EXPLAINS = 50  # from here up, a failure explains its step, and nothing is guessed
UNCAUGHT = 50  # an exception, or a fatal record, that ended a process
TOOL_ERROR = 48  # a build tool's own account, which a failed command's output may better
HINT = 46  # says little, but is known to belong to a failed test
MARKED = 45  # marked as an error, and no more: an annotation, a log record, a test's first line

BEST_GUESS = 44
NO_REASON = 40  # a failed test or step in which nothing was found
DEMOTED = 34  # the most that a cause weighs once it is seen to follow from another
PLAUSIBLE = 30  # below this, a guess is too weak to go before one from a later step
LATE_STOP = 28  # a scheduler's stop, once the job had gone wrong
WEAKEST_GUESS = 20
FAILED_FILE = 19  # a test file that failed with nothing failed inside it

# Wrappers.
EXIT_CODE = 30
ABORT = 26
TERMINATION = 21
GAVE_UP = 20
TEARDOWN = 19  # a scheduler cancels what is left of a step
