"""Styled text, fitted to terminal cells."""

from rich.style import Style
from textual.strip import Strip

Piece = str | tuple[str, Style] | Strip
