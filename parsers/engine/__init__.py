"""How parsers are run: chunks, the scan for markers, rules, open groups and reading in bulk."""
