"""The forms that text is saved in, and the way back to UTF-8 with LF."""
