"""Styled text, fitted to terminal cells."""
