"""Lines that show a job to have gone on from the errors before them."""

from logtui.parsers.text.patterns import lazy

_PROGRESS = lazy(
    r"\b(?:(?:global_)?step|epoch|iter|iteration|batch|loss)\b[ :=#\['\"]{1,4}\d"
    r"|\d ?(?:it/s|s/it)\b|http/\d\.\d\" 2\d\d|throughput: [1-9]|\.\.\. ok$| passed\b"
)
_HAPPY_ENDING = lazy(
    r"\b(?:(?:training|run|job|evaluation) (?:is )?(?:complete|finished|done)|succe(?:ss|eded)"
    r"|retrying|recovered|continuing|falling back|skipping|ignoring)"
    r"|^(?:all )?(?:done|finished|ok)\b"
)
# The script's next command, or the footer of tests that all passed.
_MOVING_ON = lazy(
    r"\$ \S|\s*\d+ passing \(|OK \(\d+ tests|All tests (?:passed|successful)"
    r"|(?:\[\w+\] )?Tests run: \d+, Failures: 0, Errors: 0, Skipped: \d+$"
    r"|\d+ (?:examples|tests|specs|runs, \d+ assertions), 0 failures(?!, [1-9]\d* error)"
)
_RECOVERY = lazy(
    r"Successfully (?:installed|built)|(?:\[INFO\] )?BUILD SUCCE|Build succeeded"
    r"|\s*+Finished .* target|added \d+ packages"
)
_FORGIVEN = lazy(r"(?i)\W*(?:ignoring|retrying|trying again)\b")


def shows_progress(lowered: str) -> bool:
    return bool(_PROGRESS.search(lowered))


def ends_happily(lowered: str) -> bool:
    """Whether a program says that it is done, or that it carries on."""
    return bool(_HAPPY_ENDING.search(lowered))


def moves_on(text: str) -> bool:
    """Whether a line shows that the command lived through all that came before it."""
    return bool(_MOVING_ON.match(text))


def recovers(text: str) -> bool:
    """Whether a line says that a build or an installation came out well after all."""
    return bool(_RECOVERY.match(text))


def forgives(text: str) -> bool:
    """Whether a line takes back the error just above it."""
    return bool(_FORGIVEN.match(text))
