"""Literals that tell where to look. They judge nothing: the parsers read what lies around them."""

from logtui.parsers.errors.signatures.matching import SIGNATURES
from logtui.parsers.errors.signatures.signature import Part

# How much each sort of marker is worth, before that is shared out among the places that have it.
VERDICT, FAILURE, ERROR, FRAME = 8, 4, 2, 1

# A CI system or a runner says that it has failed.
_VERDICTS = (
    *("##[error]", "ERROR: Job failed", "The command exited with status", "Finished: FAILURE"),
    *("Your build exited with 1", "Your build has been stopped", "marked build as failure"),
    *("ERROR: script returned", "No output has been received", "FAILED CONSISTENTLY"),
    *("= FAILURES =", "= ERRORS =", "FAILED (failures", "FAILED (errors", "INTERNALERROR>"),
    *("BUILD FAIL", "The following tests FAILED", "test result: FAILED", "build stopped: "),
)
_FAILURES = (
    *("FAILED", "FAIL:", "FAIL ", "FAIL\t", "--- FAIL", "<<< FAILURE", "<<< ERROR", " failed!"),
    *('"Action":"fail"', "***Failed", "***Timeout", "***Exception", "+ Timeout +", ": *** "),
    *("panicked at", "panic: ", "npm ERR!", "npm error", "failed to solve", "CMake Error"),
    *("undefined reference to", "could not compile", "KeyboardInterrupt"),
)
_ERRORS = (
    *("Traceback (most recent", "Error: ", "error: ", "ERROR: ", "[ERROR]", "error[E", "error TS"),
    *("Exception: ", "fatal: ", "FATAL", "terminate called"),
)
# Where a job begins and ends: without these, a failure that it went on from would seem to count.
_FRAMES = (
    *("Current runner version: ", "##[group]Run ", "Post job cleanup.", "Cleaning up orphan"),
    *("##[section]", "Running with gitlab-", "Job succeeded", "~~~ Running ", "Started by "),
    *("Finished: SUCCESS", "travis_fold:", "Your build exited with 0"),
)


def worth_of_markers() -> dict[str, int]:
    worth = dict.fromkeys(_FRAMES, FRAME) | dict.fromkeys(_ERRORS, ERROR)
    for signature in SIGNATURES:
        if signature.fatal or signature.part is Part.CAUSE:
            worth |= dict.fromkeys(signature.markers, FAILURE)
    return worth | dict.fromkeys(_FAILURES, FAILURE) | dict.fromkeys(_VERDICTS, VERDICT)
