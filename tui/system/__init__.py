"""What is outside the viewer: the terminal, the editor, the clipboard, Python and Textual."""
