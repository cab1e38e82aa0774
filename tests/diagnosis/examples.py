"""Every written example, as a whole log with its answer. The scorer is fitted to these too."""

import textwrap

from tests.diagnosis import service_outputs
from tests.diagnosis.ending_outputs import ENDINGS, NOT_RED, RED, WORK
from tests.diagnosis.nested_outputs import WRAPPED
from tests.diagnosis.step_outputs import ACROSS_STEPS, EXIT, WITHIN_A_STEP, step
from tests.diagnosis.tool_outputs import NOISE, TOOLS


def job(*steps):
    lines = f"Current runner version: '2.330.0'\n{''.join(steps)}Cleaning up orphan processes"
    return "".join(f"2026-01-02T03:04:05.0000000Z {line}\n" for line in lines.split("\n"))


def failed_step(output):
    return job(step("./ci", output.strip("\n") + "\n" + EXIT))


def marked(log):
    """The log without its `>>`, and the number of the line that had it."""
    (line,) = (n for n, text in enumerate(log.split("\n")) if ">>" in text[:31])
    return log.replace(">>", "", 1), line


# By name, a log and its reason: a line's number, or a text that the message holds.
REASONS = {
    **{
        tool: marked(failed_step(NOISE + "compiling\n" * 40 + textwrap.dedent(output)))
        for tool, output in TOOLS.items()
    },
    **{
        f"{tool}, with no CI": marked(WORK + textwrap.dedent(output).strip() + "\n")
        for tool, output in ENDINGS.items()
    },
    **{f"{name}, wrapped": (failed_step(output), text) for name, (output, text) in WRAPPED.items()},
    **{f"service {name}": marked(log) for name, log in service_outputs.RED.items()},
    **{f"step {n}": (failed_step(output), text) for n, (output, text) in enumerate(WITHIN_A_STEP)},
    **{f"job {n}": (job(*steps), text) for n, (steps, text) in enumerate(ACROSS_STEPS)},
}

# By name, a log with no CI system, and whether it has failed.
VERDICTS = {
    **{tool: (REASONS[f"{tool}, with no CI"][0], True) for tool in ENDINGS},
    **{f"red {name}": (marked(log)[0], True) for name, log in service_outputs.RED.items()},
    **{f"green {name}": (log, False) for name, log in service_outputs.GREEN.items()},
    **{f"red {n}": (WORK + ending, True) for n, ending in enumerate(RED)},
    **{f"not red {n}": (WORK + ending, False) for n, ending in enumerate(NOT_RED)},
}


def is_reason(failure, reason):
    return failure.line == reason if isinstance(reason, int) else reason in failure.message
