"""The lists and pickers that rise over the document."""
