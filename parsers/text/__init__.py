"""What surrounds a line's payload: envelopes, colour, prefixes, clocks and JSON rows."""
