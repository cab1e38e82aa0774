"""Detects from a file's first bytes how it was saved. Names are never looked at."""

import codecs
import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from logtui.sources.saved_forms.newlines import lost_newlines

HEAD_BYTES = 64 * 1024
# So much more is looked at, and held in memory, for an LF that shows CRs to be a progress bar's.
MAX_AHEAD_BYTES = 64 * 1024**2
# A title above a pasted log, or a signature below it, is at most this many lines.
MAX_FRAMING_LINES = 5
MIN_HOLE_BYTES = 64
# A data format has a control byte sooner than this.
MIN_TEXT_BYTES = 64
HARD_SPACE = "\xa0".encode()

_PACKINGS = {
    b"\x1f\x8b\x08": "gzip",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x50\x2a\x4d\x18": "zstd",  # a skippable frame, with which pzstd begins
    b"\xfd7zXZ\x00": "xz",
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",
    **{b"BZh%d%s" % (level, mark): "bzip2" for level in range(1, 10) for mark in (b"1AY", b"\x17")},
}
_WIDE_ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_TEXT_BYTES = bytes(range(0x20, 0x100)) + b"\a\b\t\n\v\f\r\x0e\x0f\x1b"
_CONTROL = rb"[\0-\6\x10-\x1a\x1c-\x1f]"
# Data that would pass for an archive or for text: checkpoints and arrays, of which a ZIP's first
# member tells, then safetensors, TensorBoard's events and PDF.
_DATA = (
    rb"(?s)PK\x03\x04.{26}[^\0]{0,255}?(?:/data\.pkl|\.npy)"
    rb'|.{4}\0{4}\{"|.{2}\0{6}.{15}brain\.Event|%PDF-\d'
)
_NOT_LETTERS = bytes(byte for byte in range(0x100) if not bytes([byte]).isalpha())
_PROGRESS_BAR = rb"\d%\||\d% \(\d|\dit/s|\ds/it|B/s|\b(?:ETA|eta)\b|\x1b\[[012]?K"


class Form(NamedTuple):
    packing: str = ""  # gzip, zstd, bzip2, xz, zip or tar
    binary: bool = False
    encoding: str = ""  # where it is not UTF-8 or a single-byte one
    hole: bool = False  # a run of NULs, as a crash or a truncation under the writer leaves
    hard_spaces: bool = False  # no-break spaces, as in a copy from a web page
    bare_cr: bool = False
    quoted: bool = False
    table: bool = False
    line_start: bytes = b""  # if newlines were lost, the pattern of the spaces that were newlines

    @property
    def is_text(self) -> bool:
        return not (self.packing or self.binary)


PLAIN = Form()


def too_short_to_tell(head: bytes) -> bool:
    marks = (*_PACKINGS, codecs.BOM_UTF32_LE, codecs.BOM_UTF16_BE + b"\0")
    return any(len(head) < len(mark) and mark.startswith(head) for mark in marks)


def form_of(head: bytes, rest: Iterable[bytes] = ()) -> Form:
    """`rest` is what follows the head. It is read only while no LF has been seen."""
    head, rest = head[:HEAD_BYTES], chain([head[HEAD_BYTES:]], rest)
    if _is_data(head):
        return Form(binary=True)
    if packing := _packing(head):
        return Form(packing=packing)
    # Only these encodings have NULs, and loading chardet would add a third to every start.
    if encoding := _wide_encoding(head) if b"\0" in head else "":
        head = head.decode(encoding, "ignore").encode()
    if _is_binary(head):
        return Form(binary=True)
    hole = head.startswith(b"\0") or bytes(MIN_HOLE_BYTES) in head
    head = head.replace(b"\0", b"").removeprefix(codecs.BOM_UTF8)
    if hard_spaces := _has_hard_spaces(head):
        head = head.replace(HARD_SPACE, b" ")
    if bare_cr := _has_bare_cr(head) and not _has_a_next_line(rest):
        head = head.replace(b"\r", b"\n")
    return Form(
        encoding=encoding,
        hole=hole,
        hard_spaces=hard_spaces,
        bare_cr=bare_cr,
        quoted=_is_quoted(head),
        table=_is_table(head),
        line_start=lost_newlines(head),
    )


def _is_data(head: bytes) -> bool:
    return (b"\0" in head[:30] or head.startswith(b"%PDF")) and bool(re.match(_DATA, head))


def _packing(head: bytes) -> str:
    if head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]:
        return "tar"
    return next((name for mark, name in _PACKINGS.items() if head.startswith(mark)), "")


def _wide_encoding(head: bytes) -> str:
    import chardet

    found = chardet.detect(head, include_encodings=_WIDE_ENCODINGS, no_match_encoding=None)
    return (found["encoding"] or "").lower()


def _is_binary(head: bytes) -> bool:
    """One random byte in ten is a control that text never has. A run of NULs counts as one."""
    if not head.translate(None, _TEXT_BYTES):
        return False
    head = re.sub(rb"\0+", b"\0", head)
    controls = len(head.translate(None, _TEXT_BYTES))
    return controls >= 3 and controls * 20 > len(head) and not _is_text_around_binary(head)


def _is_text_around_binary(head: bytes) -> bool:
    """A program may print bytes. Its log still begins with lines, or is in good part lines."""
    runs = re.split(_CONTROL, head)
    lines = [run for run in runs if len(run) >= MIN_TEXT_BYTES and run.count(b"\n") >= 2]
    return lines[:1] == runs[:1] or sum(map(len, lines)) * 4 > len(head)


def _has_hard_spaces(head: bytes) -> bool:
    """A few are part of what some tool printed, and no reason to copy the whole log."""
    count = head.count(HARD_SPACE)
    return count >= 5 and count * 100 >= head.count(b" ")


def _has_bare_cr(head: bytes) -> bool:
    """CR ends the lines if LF does not, and they differ by more than a progress bar's numbers."""
    body = head.strip()
    if b"\r" not in body or b"\n" in body:
        return False
    lines = [line for line in body.split(b"\r") if not re.search(_PROGRESS_BAR, line)]
    letters = (line.translate(None, _NOT_LETTERS) for line in lines)
    wordings = {wording for wording in letters if len(wording) > 3}  # not just units, as in curl's
    # One line that was redrawn a few times also has a few wordings, and then an LF.
    return len(lines) >= 3 and len(wordings) >= (5 if head.endswith(b"\n") else 2)


def _has_a_next_line(pieces: Iterable[bytes]) -> bool:
    """An editor may end any file with an LF, so one at the very end shows nothing."""
    last_lf = b""
    for piece in pieces:
        _, lf, after = (last_lf + piece).partition(b"\n")
        if after.strip(b"\0\r\n "):
            return True
        last_lf = lf
    return False


def _is_quoted(head: bytes) -> bool:
    if head.count(b"\n>") < 2:
        return False
    lines = [line for line in head.split(b"\n") if line.strip()]
    # Gradle begins its own lines in the same way.
    quoted = sum(bool(re.match(rb">(?: (?!Task :|Configure )|\r?$)", line)) for line in lines)
    others = len(lines) - quoted
    return quoted >= 3 and others <= min(2 * MAX_FRAMING_LINES, quoted // 2)


def _is_table(head: bytes) -> bool:
    """A gist's page, copied as Markdown, has a row for each line: `| the line | |`."""
    if b"\n| " not in head:
        return False
    lines = [line.rstrip() for line in head.split(b"\n") if line.strip()]
    rows = sum(line.startswith(b"| ") and line.endswith(b" | |") for line in lines)
    return rows >= 3 and rows * 3 > len(lines)
