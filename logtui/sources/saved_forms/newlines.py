"""Finds where the lines began in text whose newlines became spaces, as in a copy from a browser.

2026-01-02T03:04:05.1234567Z first 2026-01-02T03:04:06.1234567Z second
node1:77:77 [0] NCCL INFO first node1:78:78 [1] NCCL INFO second
"""

import re

# No pattern here looks further ahead or behind than this.
MAX_LOOK = 1024
# Ordinary lines may mention two or three times, and two ranks may share a line.
MIN_JOINED_LINES = 5
MIN_JOINED_BYTES = 160

_DATE = rb"\d{4}-\d\d-\d\d"
_TIME = rb"\d\d:\d\d:\d\d"
_GITHUB = rb"(?:\xef\xbb\xbf)?" + _DATE + rb"T" + _TIME + rb"\.\d{7}Z"
# From the most particular: a log with GitHub's timestamps has other ones inside its lines.
_TIMESTAMPS = (
    rb" (?=" + _GITHUB + rb")",
    rb" (?=\[" + _DATE + rb"[T ]" + _TIME + rb")",
    rb" (?=" + _DATE + rb"[T ]" + _TIME + rb")",
    rb" (?=\[" + _TIME + rb"\] )",
)
_NCCL = rb"[\w.-]{1,255}+:\d{1,9}:\d{1,9} \[\d{1,4}\] "
_RANK = rb"\[(?:rank|default)\d{1,9}\]:"
# A prefix stays with the NCCL line that follows it.
_RANKS = rb" (?=" + _RANK + rb"|\d{1,9}: " + _NCCL + rb")|(?<![\]\d]:) (?=" + _NCCL + rb")"


def lost_newlines(head: bytes) -> bytes:
    """The pattern of the spaces that were newlines, or nothing if the text has its lines."""
    lines = head.split(b"\n")
    longest = max(lines, key=len)
    if len(longest) < MIN_JOINED_BYTES:
        return b""
    if len(longest) * 2 > len(head) and not longest.lstrip().startswith((b"{", b"[{")):
        for pattern in _TIMESTAMPS:
            if len(re.findall(pattern, longest)) >= max(MIN_JOINED_LINES - 1, len(lines)):
                return pattern
    # Ranks often write over one another, so most of their lines must be joined ones.
    marks = (b" NCCL ", b"[rank", b"[default")
    joined = sum(map(longest.count, marks))
    if joined >= MIN_JOINED_LINES:
        apart = sum(any(mark in line for mark in marks) for line in lines)
        if len(re.findall(_RANKS, longest)) >= max(MIN_JOINED_LINES - 1, 2 * apart):
            return _RANKS
    return b""
