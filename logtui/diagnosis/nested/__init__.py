"""From the line of any failure to its innermost reason, in a message that needs no log."""
