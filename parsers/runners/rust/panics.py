"""Why a Rust test failed, under `cargo test` or nextest.

    thread 'tests::odd' (71) panicked at src/lib.rs:4:45:
    assertion `left == right` failed

Before Rust 1.73 the message was on the first line, in quotes.
"""

from logtui.model import kinds, weights
from logtui.parsers.engine.rules import Line, Match, on
from logtui.parsers.runners.bodies import FailureBody
from logtui.parsers.runners.runner import Runner
from logtui.parsers.text.patterns import lazy

# A panic of the test's own thread goes before these, which it may have survived.
OTHER_THREAD, RETURNED = 67, 66


class RustRunner(Runner):
    current = 0  # the test or attempt whose output is going by
    reason_weight = weights.REASON
    after_reason = lazy(r"$|note: |stack backtrace:|thread '|test |(?:ok|FAILED)$")

    def test_of_thread(self, thread: str, line: Line) -> int:
        """The test or attempt that this line, printed by this thread, belongs to."""
        return self.current

    @on(
        (" panicked at ", " has overflowed its stack"),
        r"thread '([^']{1,999}+)' (?:\(\d{1,20}\) )?"
        r"(?:panicked at ('?)|(has overflowed its stack))",
        anywhere=True,
    )
    def panic(self, line: Line, match: Match) -> None:
        thread = match[1]
        self.report_reason(line.number)
        group = self.test_of_thread(thread, line)
        is_other = thread == "<unnamed>" or thread.startswith("tokio-")
        weight = OTHER_THREAD if is_other else self.reason_weight
        if group and (match[2] or match[3]):
            self.explain(line, "stack-overflow" if match[3] else "panic", weight, group)
        elif group:
            self.body = FailureBody(line.number, (group,), "panic", weight=weight)

    @on("Error: ", r"\s*+(Error): ")
    @on("note: test did not panic", r"\s*+()note: test did not panic")
    @on("note: panic did not contain", r"\s*+()note: panic did not contain")
    def returned(self, line: Line, match: Match) -> None:
        """A test returned `Err`, or did not panic as `should_panic` asks."""
        if self.current:
            weight = RETURNED if match[1] else weights.REASON
            self.explain(line, kinds.TEST_FAILURE, weight, self.current)
