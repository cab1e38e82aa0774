"""Prefixes that no one has listed. `engine.unprefixing` finds the stretches that have one."""
