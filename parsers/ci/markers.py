"""The `##[word]` markers of GitHub and Azure.

A secret that holds JSON has lines that are a lone bracket, so the runner masks every bracket in
the log, its own included: `##[error***`, `##***group***`.
"""

STARTS = ("##[", "##***")


def literals(word: str) -> tuple[str, ...]:
    return tuple(start + word for start in STARTS)


def pattern(word: str) -> str:
    return rf"##(?:\[|\*\*\*){word}(?:\]|\*\*\*)"


GROUP, END_GROUP, ERROR = map(pattern, ("group", "endgroup", "error"))
